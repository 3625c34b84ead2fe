#include "traces/formats/common/row.hpp"
#include "traces/formats/formats.hpp"

namespace hcasim::traces {
namespace {

constexpr std::string_view tencent_header = "Timestamp,Offset,Size,IOType,VolumeID";

class TencentParser final : public RowParser {
 public:
  explicit TencentParser(Sink& sink) : RowParser(sink, tencent_header) {}

 private:
  void parse_row(const Row& row) override {
    const Stamp ticks = integer_field(row[0], "a timestamp in whole seconds");
    integer_field(row[1], "an offset in sectors");
    const std::uint64_t sectors = integer_field(row[2], "a size in sectors");
    if (row[3] != "0" && row[3] != "1") bad_field(row[3], "0 for a read or 1 for a write");
    integer_field(row[4], "a volume number");
    sink().io(ticks * sink().time_unit(second).ps, device_origin(row[4]),
              row[3] == "0" ? Direction::read : Direction::write, saturated_product(sectors, sector_size));
  }
};

bool claims_tencent(std::string_view line) {
  const Row row(line);
  const std::optional<std::uint64_t> time = to_integer(row[0]);
  // Five numbers between blanks are DiskSim's. Between tabs they may be either, if the first could be a date.
  const bool dated = time >= 1'000'000'000U && time < 4'000'000'000U;
  const bool blanks = row.separator() == ' ' || (row.separator() == '\t' && !dated);
  return row.filled_size() == 5 && !blanks && time && to_integer(row[1]) && to_integer(row[2]) &&
         (row[3] == "0" || row[3] == "1") && to_integer(row[4]);
}

}  // namespace

Format tencent_format() {
  return {.about = {"tencent", "Tencent cloud block storage traces", "srp"},
          .takes_time_unit = true,
          .header = tencent_header,
          .claims_line = claims_tencent,
          .make_parser = new_parser<TencentParser>};
}

}  // namespace hcasim::traces
