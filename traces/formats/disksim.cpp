#include "traces/formats/common/row_parser.hpp"
#include "traces/formats/common/size_unit_check.hpp"
#include "traces/formats/formats.hpp"

namespace hcasim::traces {
namespace {

constexpr std::string_view disksim_header = "time,device,first_sector,sectors,flags";

class DisksimParser final : public RowParser {
 public:
  explicit DisksimParser(Sink& sink) : RowParser(sink, disksim_header) {}

  void finish() override {
    size_check_.finish();
    if (rows_ < rows_judged) check_pace();
  }

 private:
  static constexpr std::uint64_t rows_judged = 100;

  /// No storage takes a request every 100 ns for long.
  void check_pace() const {
    if (rows_ < 2 || unit_ != nanosecond || sink().recording().input.time_unit) return;
    const Stamp mean_gap = (latest_ - first_) / (rows_ - 1);
    if (mean_gap <= 0 || mean_gap >= Time::from_ns(100).ps) return;
    sink().warn(
        "the times are read as nanoseconds, but they are too close together for that; --time-unit gives "
        "their "
        "unit");
  }

  void parse_row(const Row& row) override {
    const std::string_view time = fraction(0);
    // The file does not say. DiskSim writes milliseconds with a fraction, and MQSim whole nanoseconds.
    const bool fractional = time.find('.') != std::string_view::npos;
    const Time unit = unit_ ? *unit_ : sink().time_unit(fractional ? millisecond : nanosecond);
    const Stamp stamp = time_field(time, unit, "a time");
    row.whole_field(1, "a device number");
    row.whole_field(2, "a sector number");
    const std::uint64_t sectors = row.whole_field(3, "a number of sectors");
    const std::optional<std::uint64_t> flags = to_hexadecimal(row[4]);
    if (!flags) bad_field(row[4], "flags in hexadecimal, with bit 0 set for a read");
    if (fractional && unit == nanosecond && !sink().recording().input.time_unit && !warned_) {
      sink().warn(
          "the first time is whole, so all are read as nanoseconds, but later ones have fractions; "
          "for milliseconds, give --time-unit ms");
      warned_ = true;
    }
    sink().io(stamp, device_origin(row[1]), (*flags & 1) != 0 ? Direction::read : Direction::write,
              saturated_product(sectors, sink().sector_bytes()));
    size_check_.add(sectors);
    unit_ = unit;
    if (rows_ == 0) first_ = stamp;
    latest_ = stamp;
    if (++rows_ == rows_judged) check_pace();
  }

  std::optional<Time> unit_;
  bool warned_ = false;
  std::uint64_t rows_ = 0;
  Stamp first_ = 0;
  Stamp latest_ = 0;
  SizeUnitCheck size_check_ = SizeUnitCheck::of_sectors(sink());
};

bool claims_disksim(std::string_view line) {
  Row row;
  row.split(line, line.starts_with('"') ? '\t' : ' ');
  return row.size() == 5 && row.has_number(0) && row.whole(1) && row.whole(2) && row.whole(3) &&
         to_hexadecimal(row[4]);
}

}  // namespace

Format disksim_format() {
  return {.about = {"disksim", "DiskSim, MQSim and SSDsim ASCII traces", "srp"},
          .takes_time_unit = true,
          .takes_sector_size = true,
          .header = disksim_header,
          .claims_line = claims_disksim,
          .make_parser = new_parser<DisksimParser>};
}

}  // namespace hcasim::traces
