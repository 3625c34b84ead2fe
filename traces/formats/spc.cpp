#include "traces/formats/common/row.hpp"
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
    integer_field(row[0], "a volume number (ASU)");
    integer_field(row[1], "a sector number (LBA)");
    const std::uint64_t size = integer_field(row[2], "a size in bytes");
    const Direction direction = direction_field(row[3]);
    const Stamp stamp = time_field(row.fraction(4), sink().time_unit(second), "a time in seconds");
    sink().io(stamp, device_origin(row[0]), direction, size);
    size_check_.add(size);
  }

  SizeUnitCheck size_check_ =
      SizeUnitCheck::of_bytes(sink(), "if they are, give --columns device=1,size=3:sectors,op=4,time=5:s");
};

bool claims_spc(std::string_view line) {
  const Row row(line);
  return to_integer(row[0]) && to_integer(row[1]) && to_direction(row[3]) && is_number(row.fraction(4));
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
