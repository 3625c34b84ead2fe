#include "traces/formats/common/block.hpp"
#include "traces/formats/common/kernel_event.hpp"
#include "traces/formats/formats.hpp"

namespace hcasim::traces {
namespace {

bool is_block_io(std::string_view name) { return is(name, "block_rq_issue"); }

/// "MAJOR,MINOR RWBS BYTES (COMMAND) SECTOR + SECTORS". Old kernels print 0 for the bytes, and only an issue
/// has them at all.
struct BlockEventFields {
  explicit BlockEventFields(std::string_view fields) : device(take_word(fields)), rwbs(take_word(fields)) {
    take_until(fields, ')');
    sector = to_integer(take_word(fields));
    if (take_word(fields) != "+") sector.reset();
    sectors = take_word(fields);
  }

  std::string_view device;
  std::string_view rwbs;
  std::optional<std::uint64_t> sector;
  std::string_view sectors;
};

class FtraceBlockParser final : public KernelEventParser {
 public:
  explicit FtraceBlockParser(Sink& sink) : KernelEventParser(sink, is_block_io) {}

 private:
  void parse_event(const KernelEvent& event, Stamp stamp, Origin origin) override {
    const BlockEventFields request(event.fields);
    origin.stream = origin.device = request.device;
    const BlockOperation operation = block_operation_field(request.rwbs);
    if (!request.sector) bad_field(stripped(event.fields), "DEVICE RWBS BYTES (COMMAND) SECTOR + SECTORS");
    const std::uint64_t sectors = integer_field(request.sectors, "a number of sectors");
    if (sectors > 0 && requeues_.is_issued_again(sink(), block_request_id(request.device, *request.sector)))
      return;
    emit_block_request(sink(), stamp, origin, operation, saturated_product(sectors, sector_size));
  }

  void note_other_event(const KernelEvent& event) override {
    const bool requeue = is(event.name, "block_rq_requeue");
    if (!requeue && !is(event.name, "block_rq_complete")) return;
    const BlockEventFields request(event.fields);
    requeues_.note(requeue ? BlockStage::requeue : BlockStage::complete,
                   block_request_id(request.device, request.sector.value_or(0)));
  }

  Requeues requeues_;
};

}  // namespace

Format ftrace_block_format() {
  return {.about = {"ftrace-block", "Block requests from ftrace, trace-cmd or perf script", "srp"},
          .takes_time_unit = true,
          .claims_line = claims_kernel_event<is_block_io>,
          .make_parser = new_parser<FtraceBlockParser>};
}

}  // namespace hcasim::traces
