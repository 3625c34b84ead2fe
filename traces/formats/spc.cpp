#include "traces/formats/common/row_parser.hpp"
#include "traces/formats/common/size_unit_check.hpp"
#include "traces/formats/formats.hpp"

namespace hcasim::traces {
namespace {

constexpr std::string_view spc_header = "ASU,LBA,Size,Opcode,Timestamp";

class SpcParser final : public RowParser {
 public:
  explicit SpcParser(Sink& sink) : RowParser(sink, spc_header, true) {}

  void finish() override { size_check_.finish(); }

 private:
  void parse_row(const Row& row) override {
    row.whole_field(0, "a volume number (ASU)");
    row.whole_field(1, "a sector number (LBA)");
    const std::uint64_t size = row.whole_field(2, "a size in bytes");
    const Direction direction = direction_field(row[3]);
    const Stamp stamp = time_field(fraction(4), sink().time_unit(second), "a time in seconds");
    sink().io(stamp, device_origin(row[0]), direction, size);
    size_check_.add(size);
  }

  SizeUnitCheck size_check_ =
      SizeUnitCheck::of_bytes(sink(), "if they are, give --columns device=1,size=3:sectors,op=4,time=5:s");
};

bool claims_spc(std::string_view line) {
  const Row row(line);
  return row.whole(0) && row.whole(1) && to_direction(row[3]) && row.has_number(4);
}

}  // namespace

Format spc_format() {
  return {.about = {"spc", "Storage Performance Council block traces", "srp"},
          .takes_time_unit = true,
          .header = spc_header,
          .claims_line = claims_spc,
          .make_parser = new_parser<SpcParser>};
}

}  // namespace hcasim::traces
