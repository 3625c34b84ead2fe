#include "traces/formats/common/row_parser.hpp"
#include "traces/formats/common/size_unit_check.hpp"
#include "traces/formats/formats.hpp"

namespace hcasim::traces {
namespace {

constexpr std::string_view alibaba_header = "device_id,opcode,offset,length,timestamp";

class AlibabaParser final : public RowParser {
 public:
  explicit AlibabaParser(Sink& sink) : RowParser(sink, alibaba_header) {}

  void finish() override { size_check_.finish(); }

 private:
  void parse_row(const Row& row) override {
    row.whole_field(0, "a device number");
    const Direction direction = direction_field(row[1]);
    row.whole_field(2, "an offset in bytes");
    const std::uint64_t size = row.whole_field(3, "a length in bytes");
    const Stamp ticks = row.whole_field(4, "a timestamp in whole microseconds");
    sink().io(ticks * sink().time_unit(microsecond).ps, device_origin(row[0]), direction, size);
    size_check_.add(size);
  }

  SizeUnitCheck size_check_ =
      SizeUnitCheck::of_bytes(sink(), "if they are, give --columns device=1,op=2,size=4:sectors,time=5:us");
};

bool claims_alibaba(std::string_view line) {
  const Row row(line);
  return row.filled_size() == 5 && row.whole(0) && to_direction(row[1]) && row.whole(2);
}

}  // namespace

Format alibaba_format() {
  return {.about = {"alibaba", "Alibaba cloud block traces", "srp"},
          .takes_time_unit = true,
          .header = alibaba_header,
          .claims_line = claims_alibaba,
          .make_parser = new_parser<AlibabaParser>};
}

}  // namespace hcasim::traces
