#include "traces/formats/common/block.hpp"
#include "traces/formats/common/kernel_event.hpp"
#include "traces/formats/formats.hpp"

namespace hcasim::traces {
namespace {

bool is_block_io(std::string_view name) { return is(name, "block_rq_issue"); }

class FtraceBlockParser final : public KernelEventParser {
 public:
  explicit FtraceBlockParser(Sink& sink) : KernelEventParser(sink, is_block_io) {}

 private:
  /// "MAJOR,MINOR RWBS BYTES (COMMAND) SECTOR + SECTORS". Old kernels print 0 for the bytes.
  void parse_event(const KernelEvent& event, Stamp stamp, Origin origin) override {
    std::string_view rest = event.fields;
    origin.stream = origin.device = take_word(rest);
    const BlockOperation operation = block_operation_field(take_word(rest));
    take_until(rest, ')');
    const bool placed = to_integer(take_word(rest)) && take_word(rest) == "+";
    if (!placed) bad_field(stripped(event.fields), "DEVICE RWBS BYTES (COMMAND) SECTOR + SECTORS");
    const std::uint64_t sectors = integer_field(take_word(rest), "a number of sectors");
    emit_block_request(sink(), stamp, origin, operation, saturated_product(sectors, sector_size));
  }
};

}  // namespace

Format ftrace_block_format() {
  return {.about = {"ftrace-block", "Block requests from ftrace, trace-cmd or perf script", "srp"},
          .takes_time_unit = true,
          .claims_line = claims_kernel_event<is_block_io>,
          .make_parser = new_parser<FtraceBlockParser>};
}

}  // namespace hcasim::traces
