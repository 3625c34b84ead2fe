#include "traces/formats/common/row.hpp"
#include "traces/formats/common/size_unit_check.hpp"
#include "traces/formats/formats.hpp"

namespace hcasim::traces {
namespace {

constexpr std::string_view tencent_header = "Timestamp,Offset,Size,IOType,VolumeID";

class TencentParser final : public RowParser {
 public:
  explicit TencentParser(Sink& sink) : RowParser(sink, tencent_header) {}

  void finish() override { size_check_.finish(); }

 private:
  void parse_row(const Row& row) override {
    const Stamp ticks = integer_field(row[0], "a timestamp in whole seconds");
    integer_field(row[1], "an offset in sectors");
    const std::uint64_t sectors = integer_field(row[2], "a size in sectors");
    if (row[3] != "0" && row[3] != "1") bad_field(row[3], "0 for a read or 1 for a write");
    integer_field(row[4], "a volume number");
    sink().io(ticks * sink().time_unit(second).ps, device_origin(row[4]),
              row[3] == "0" ? Direction::read : Direction::write,
              saturated_product(sectors, sink().sector_bytes()));
    size_check_.add(sectors);
  }

  SizeUnitCheck size_check_ = SizeUnitCheck::of_sectors(sink());
};

bool claims_tencent(std::string_view line) {
  const Row row(line);
  const std::optional<std::uint64_t> time = to_integer(row[0]);
  // Five numbers between blanks are DiskSim's. Between tabs they may be either, if the first could be a date.
  const bool dated = time >= 1'000'000'000U && time < 4'000'000'000U;
  const bool blanks = row.separator() == ' ' || (row.separator() == '\t' && !dated);
  // fio's logs of averages have a direction and a 0 where a size and a direction would be.
  const bool averages = !dated && is_one_of(row[2], {"0", "1", "2"}) && row[3] == "0" && contains(line, ", ");
  return row.filled_size() == 5 && !blanks && !averages && time && to_integer(row[1]) && to_integer(row[2]) &&
         (row[3] == "0" || row[3] == "1") && to_integer(row[4]);
}

}  // namespace

Format tencent_format() {
  return {.about = {"tencent", "Tencent cloud block storage traces", "srp"},
          .takes_time_unit = true,
          .takes_sector_size = true,
          .header = tencent_header,
          .claims_line = claims_tencent,
          .make_parser = new_parser<TencentParser>};
}

}  // namespace hcasim::traces
