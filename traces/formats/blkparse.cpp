#include "traces/formats/common/block.hpp"
#include "traces/formats/formats.hpp"
#include "traces/input/line_reader.hpp"

namespace hcasim::traces {
namespace {

struct BlkparseLine {
  explicit BlkparseLine(std::string_view line) {
    for (std::string_view* field : {&device, &cpu, &sequence, &time, &pid, &action, &rwbs})
      *field = take_word(line);
    detail = line;
  }

  std::uint64_t request() const {
    return block_request_id(device, to_integer(first_word(detail)).value_or(0));
  }

  std::string_view device, cpu, sequence, time, pid, action, rwbs, detail;
};

bool is_major_minor(std::string_view word) { return to_integer(take_until(word, ',')) && to_integer(word); }

BlockStage stage_of_action(std::string_view action) {
  if (is(action, "d")) return BlockStage::issue;
  if (is(action, "q")) return BlockStage::queue;
  if (is(action, "r")) return BlockStage::requeue;
  return is(action, "c") ? BlockStage::complete : BlockStage::none;
}

BlockStage best_blkparse_stage(const TraceFile& file) {
  BlockStage best = BlockStage::none;
  LineReader lines(file);
  for (std::string_view line; best != BlockStage::issue && lines.next(line);) {
    const BlkparseLine event(line);
    const BlockOperation operation = to_block_operation(event.rwbs).value_or(BlockOperation::other);
    if (is_major_minor(event.device) && operation <= BlockOperation::write && contains(event.detail, "+")) {
      best = std::min(best, stage_of_action(event.action));
    }
  }
  return best;
}

bool is_blkparse_summary(std::string_view line) {
  const std::string_view word = first_word(line);
  // With -s, each program's part has a heading "name (PID)" or "name (PID, ...)".
  const bool heading = line.ends_with(')') &&
                       to_integer(before(before(line.substr(line.rfind('(') + 1), ')'), ',')) &&
                       !contains(line, " + ");
  return heading || (begins(word, "cpu") && line.ends_with(':')) || begins(line, "input file") ||
         (contains(line, ":") &&
          is_one_of(word, {"total", "read", "reads", "write", "writes", "pc", "io", "throughput", "events",
                           "skips:", "allocation", "dispatch", "completion"}));
}

class BlkparseParser final : public LineParser {
 public:
  explicit BlkparseParser(Sink& sink) : LineParser(sink), stage_(best_blkparse_stage(sink.file())) {
    warn_of_block_stage(sink, stage_);
  }

  void parse(std::string_view line) override {
    if (!is_digit(line.front()) && is_blkparse_summary(line))
      return sink().skip("lines of blkparse's summary");
    const BlkparseLine event(line);
    if (!is_major_minor(event.device)) bad_field(event.device, "a device as MAJOR,MINOR");
    integer_field(event.cpu, "a CPU number");
    integer_field(event.sequence, "a sequence number");
    const Stamp stamp = time_field(event.time, second, "a time in seconds");
    integer_field(event.pid, "a process id");
    const BlockStage stage = stage_of_action(event.action);
    if (stage_ == BlockStage::none || stage != stage_) {
      if (!is_one_of(event.action, {"q", "c", "g", "i", "a", "m", "p", "u", "d", "f", "ut", "t", "x", "r",
                                    "s", "b", "za", "zp", "zu"})) {
        bad_field(event.action, "an action, such as Q, D or C");
      }
      if (stage == BlockStage::requeue || stage == BlockStage::complete)
        requeues_.note(stage, event.request());
      return sink().skip("other steps of a request, and messages");
    }
    const BlockOperation operation = block_operation_field(event.rwbs);
    Origin origin = device_origin(event.device);
    origin.process_id = event.pid;
    const std::size_t name = event.detail.find('[');
    if (name != std::string_view::npos && line.ends_with(']')) {
      origin.process_name = event.detail.substr(name + 1, event.detail.size() - name - 2);
    }
    const std::uint64_t size = request_size(event.detail);
    if (stage == BlockStage::issue && size > 0 && requeues_.is_issued_again(sink(), event.request())) return;
    emit_block_request(sink(), stamp, origin, operation, size);
  }

  bool resembles_record(std::string_view line) const override {
    return is_major_minor(first_word(line)) || LineParser::resembles_record(line);
  }

 private:
  /// 0 for a request without data, which has only a name, and for a pass-through: "BYTES (COMMAND) [name]".
  static std::uint64_t request_size(std::string_view detail) {
    const auto opens = [](std::string_view word) { return word.starts_with('[') || word.starts_with('('); };
    const std::string_view sector = take_word(detail);
    if (opens(sector)) return 0;
    integer_field(sector, "SECTOR + SECTORS");
    const std::string_view plus = take_word(detail);
    if (opens(plus)) return 0;
    if (plus != "+") bad_field(plus, "'+' and a number of sectors");
    return saturated_product(integer_field(take_word(detail), "a number of sectors"), sector_size);
  }

  BlockStage stage_;
  Requeues requeues_;
};

bool claims_blkparse(std::string_view line) {
  const BlkparseLine event(line);
  return is_major_minor(event.device) && to_integer(event.sequence) && is_number(event.time) &&
         !event.rwbs.empty();
}

}  // namespace

Format blkparse_format() {
  return {.about = {"blkparse", "Linux block traces as text", "srp"},
          .claims_line = claims_blkparse,
          .make_parser = new_parser<BlkparseParser>};
}

}  // namespace hcasim::traces
