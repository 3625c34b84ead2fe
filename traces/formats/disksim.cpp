#include "traces/formats/common/row.hpp"
#include "traces/formats/formats.hpp"

namespace hcasim::traces {
namespace {

constexpr std::string_view disksim_header = "time,device,first_sector,sectors,flags";

class DisksimParser final : public RowParser {
 public:
  explicit DisksimParser(Sink& sink) : RowParser(sink, disksim_header) {}

 private:
  void parse_row(const Row& row) override {
    const std::string_view time = row.fraction(0);
    // The file does not say. DiskSim writes milliseconds with a fraction, and MQSim whole nanoseconds.
    const bool fractional = time.find('.') != std::string_view::npos;
    const Time unit = unit_ ? *unit_ : sink().time_unit(fractional ? millisecond : nanosecond);
    const Stamp stamp = time_field(time, unit, "a time");
    integer_field(row[1], "a device number");
    integer_field(row[2], "a sector number");
    const std::uint64_t sectors = integer_field(row[3], "a number of sectors");
    const std::optional<std::uint64_t> flags = to_hexadecimal(row[4]);
    if (!flags) bad_field(row[4], "flags in hexadecimal, with bit 0 set for a read");
    if (fractional && unit == nanosecond && !sink().recording().input.time_unit && !warned_) {
      sink().warn(
          "the first time is whole, so all are read as nanoseconds, but later ones have fractions; "
          "for milliseconds, give --time-unit ms");
      warned_ = true;
    }
    sink().io(stamp, device_origin(row[1]), (*flags & 1) != 0 ? Direction::read : Direction::write,
              saturated_product(sectors, sector_size));
    unit_ = unit;
  }

  std::optional<Time> unit_;
  bool warned_ = false;
};

bool claims_disksim(std::string_view line) {
  Row row;
  row.split(line, ' ');
  return row.size() == 5 && is_number(row.fraction(0)) && to_integer(row[1]) && to_integer(row[2]) &&
         to_integer(row[3]) && to_hexadecimal(row[4]);
}

}  // namespace

Format disksim_format() {
  return {.about = {"disksim", "DiskSim, MQSim and SSDsim ASCII traces", "srp"},
          .takes_time_unit = true,
          .header = disksim_header,
          .claims_line = claims_disksim,
          .make_parser = new_parser<DisksimParser>};
}

}  // namespace hcasim::traces
