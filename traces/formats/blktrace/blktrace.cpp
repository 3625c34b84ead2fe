#include <fmt/core.h>

#include <functional>
#include <queue>
#include <unordered_map>
#include <utility>

#include "traces/formats/blktrace/records.hpp"
#include "traces/formats/formats.hpp"
#include "traces/limits.hpp"

namespace hcasim::traces {
namespace {

/// Over all CPUs' files: one that only takes interrupts has nothing but completions.
BlockStage best_blktrace_stage(const std::vector<TraceFile>& files) {
  BlockStage best = BlockStage::none;
  for (const TraceFile& name : files) {
    BlktraceFile file(name);
    for (auto found = file.next(); found <= BlktraceFile::Found::damage; found = file.next()) {
      if (file.record().operation() <= BlockOperation::write) best = std::min(best, file.record().stage());
      if (best == BlockStage::issue) return best;
    }
  }
  return best;
}

/// One CPU may hand a request back and another issue it again, so the reader of the first file goes through
/// the records of all, in time order. Those of the other files find nothing left to do.
class BlktraceReader final : public Reader {
 public:
  explicit BlktraceReader(Sink& sink) : sink_(sink) {
    Recording& recording = sink.recording();
    if (recording.format_state.has_value()) return;
    stage_ = best_blktrace_stage(recording.files);
    recording.format_state = stage_;
    warn_of_block_stage(sink, stage_);
    sink.widen_window(reorder_window);
    files_.reserve(recording.files.size());
    for (const TraceFile& file : recording.files) files_.emplace_back(file);
  }

  bool advance() override {
    for (; files_begun_ < files_.size(); ++files_begun_) {
      if (read_record(files_begun_)) waiting_.push(turn_of(files_begun_));
    }
    if (waiting_.empty()) return false;
    const std::size_t cpu = waiting_.top().second;
    waiting_.pop();
    constexpr int most_in_one_step = 64;
    for (int taken = 1;; ++taken) {
      try {
        take(files_[cpu]);
      } catch (const BadRecord& error) {
        report_damage(cpu, error.cause());
      }
      if (!read_record(cpu)) return true;
      if (taken == most_in_one_step || (!waiting_.empty() && waiting_.top() < turn_of(cpu))) break;
    }
    waiting_.push(turn_of(cpu));
    return true;
  }

 private:
  /// The time of a file's next record, and the file's index.
  using Turn = std::pair<std::uint64_t, std::size_t>;

  Turn turn_of(std::size_t cpu) const { return {files_[cpu].record().nanoseconds, cpu}; }
  Location place_of(std::size_t cpu) const { return {sink_.recording().files[cpu].name}; }

  /// False at the end of the file.
  bool read_record(std::size_t cpu) {
    BlktraceFile::Found found = files_[cpu].next();
    for (; found == BlktraceFile::Found::damage; found = files_[cpu].next())
      report_damage(cpu, "found other bytes, expected the magic number 0x65617407 or 0x65617408");
    if (found == BlktraceFile::Found::cut) {
      sink_.skip("cut-off last records");
      sink_.recording().warn(place_of(cpu), "the last record is cut off and is left out");
    }
    return found == BlktraceFile::Found::record;
  }

  void report_damage(std::size_t cpu, std::string_view cause) {
    sink_.damaged(place_of(cpu), fmt::format("at byte {}: {}", files_[cpu].start(), cause));
  }

  void take(const BlktraceFile& file) {
    const BlktraceRecord& record = file.record();
    const bool by_process = !sink_.recording().input.processes.empty();
    constexpr std::size_t longest_name = 16;
    if (by_process && record.names_process()) {
      process_names_[record.pid] = before(file.payload(), '\0').substr(0, longest_name);
    }
    const BlockStage stage = record.stage();
    const std::uint64_t request = block_request_id(record.device, record.sector);
    if (stage == BlockStage::none || stage != stage_) {
      if (stage == BlockStage::requeue || stage == BlockStage::complete) requeues_.note(stage, request);
      return sink_.skip("other steps of a request, and messages");
    }
    if (stage == BlockStage::issue && record.bytes > 0 && requeues_.is_issued_again(sink_, request)) return;
    const std::string device =
        std::to_string(record.device >> 20) + ',' + std::to_string(record.device & 0xFFFFF);
    const std::string pid = std::to_string(record.pid);
    Origin origin = device_origin(device);
    origin.process_id = pid;
    if (by_process) origin.process_name = process_names_[record.pid];
    emit_block_request(sink_, Stamp{record.nanoseconds} * nanosecond.ps, origin, record.operation(),
                       record.bytes);
  }

  Sink& sink_;
  std::vector<BlktraceFile> files_;
  std::size_t files_begun_ = 0;
  std::priority_queue<Turn, std::vector<Turn>, std::greater<>> waiting_;
  BlockStage stage_ = BlockStage::none;
  Requeues requeues_;
  std::unordered_map<std::uint32_t, std::string> process_names_;
};

}  // namespace

Format blktrace_format() {
  return {.about = {"blktrace", "Linux block traces, binary, one file a CPU", "srp"},
          .claims_bytes = starts_blktrace_record,
          .make_reader = [](Sink& sink) -> std::unique_ptr<Reader> {
            return std::make_unique<BlktraceReader>(sink);
          }};
}

}  // namespace hcasim::traces
