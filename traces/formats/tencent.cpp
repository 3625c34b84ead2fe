#include "traces/formats/common/row_parser.hpp"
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
    const Stamp ticks = row.whole_field(0, "a timestamp in whole seconds");
    row.whole_field(1, "an offset in sectors");
    const std::uint64_t sectors = row.whole_field(2, "a size in sectors");
    const std::optional<std::uint64_t> type = row.whole(3);
    if (!type || *type > 1) bad_field(row[3], "0 for a read or 1 for a write");
    row.whole_field(4, "a volume number");
    sink().io(ticks * sink().time_unit(second).ps, device_origin(row[4]),
              *type == 0 ? Direction::read : Direction::write,
              saturated_product(sectors, sink().sector_bytes()));
    size_check_.add(sectors);
  }

  SizeUnitCheck size_check_ = SizeUnitCheck::of_sectors(sink());
};

bool claims_tencent(std::string_view line) {
  const Row row(line);
  const std::optional<std::uint64_t> time = row.whole(0);
  // Five numbers between blanks are DiskSim's. Between tabs they may be either, if the first could be a date.
  const bool dated = time >= 1'000'000'000U && time < 4'000'000'000U;
  const bool blanks = row.separator() == ' ' || (row.separator() == '\t' && !dated);
  // fio's logs of averages have a direction and a 0 where a size and a direction would be.
  const bool averages = !dated && is_one_of(row[2], {"0", "1", "2"}) && row[3] == "0" && contains(line, ", ");
  return row.filled_size() == 5 && !blanks && !averages && time && row.whole(1) && row.whole(2) &&
         row.whole(3).value_or(2) <= 1 && row.whole(4);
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
