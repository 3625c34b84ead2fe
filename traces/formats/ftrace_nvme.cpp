#include "traces/formats/common/block.hpp"
#include "traces/formats/common/kernel_event.hpp"
#include "traces/formats/formats.hpp"

namespace hcasim::traces {
namespace {

bool is_nvme_command(std::string_view name) { return is(name, "nvme_setup_cmd"); }

BlockOperation nvme_operation(std::string_view opcode) {
  if (is(opcode, "nvme_cmd_read")) return BlockOperation::read;
  if (is_one_of(opcode, {"nvme_cmd_write", "nvme_cmd_zone_append"})) return BlockOperation::write;
  if (is(opcode, "nvme_cmd_write_zeroes")) return BlockOperation::write_zeroes;
  return is(opcode, "nvme_cmd_dsm") ? BlockOperation::discard : BlockOperation::other;
}

class FtraceNvmeParser final : public KernelEventParser {
 public:
  explicit FtraceNvmeParser(Sink& sink) : KernelEventParser(sink, is_nvme_command) {
    if (!sink.recording().input.sector_size)
      sink.warn("NVMe commands count blocks, which are taken as 512 bytes; --sector-size gives their size");
  }

 private:
  /// "nvme0: disk=nvme0n1, qid=1, ... cmd=(OPCODE slba=N, len=N, ...)". Early kernels name no disk.
  void parse_event(const KernelEvent& event, Stamp stamp, Origin origin) override {
    const std::size_t bracket = event.fields.find('(');
    if (bracket == std::string_view::npos) bad_field(stripped(event.fields), "cmd=(OPCODE ...)");
    std::string_view command = event.fields.substr(bracket + 1);
    origin.stream = origin.device = before(after(event.fields, "disk=").value_or(""), ',');
    const BlockOperation operation = nvme_operation(take_word(command));
    std::uint64_t size = 0;
    if (operation <= BlockOperation::write) {
      // The command holds one less than the number of blocks.
      const std::uint64_t last_block =
          integer_field(before(after(command, " len=").value_or(""), ','), "len= and a number of blocks");
      size = saturated_product(std::min(last_block, max_io_size) + 1, sink().sector_bytes());
    }
    emit_block_request(sink(), stamp, origin, operation, size);
  }
};

}  // namespace

Format ftrace_nvme_format() {
  // Beside the block layer's events, these are the same I/Os once more, so the claim is the weaker kind.
  return {.about = {"ftrace-nvme", "NVMe commands from ftrace, trace-cmd or perf script", "srp"},
          .takes_time_unit = true,
          .takes_sector_size = true,
          .resembles_line = claims_kernel_event<is_nvme_command>,
          .make_parser = new_parser<FtraceNvmeParser>};
}

}  // namespace hcasim::traces
