#include <fmt/core.h>

#include <array>
#include <boost/endian/conversion.hpp>
#include <cstring>
#include <unordered_map>
#include <utility>

#include "traces/formats/common/block.hpp"
#include "traces/formats/formats.hpp"
#include "traces/input/byte_reader.hpp"

namespace hcasim::traces {
namespace {

/// As the kernel writes it, in the recording machine's byte order. `payload_size` bytes follow.
struct BlktraceRecord {
  std::uint32_t magic;
  std::uint32_t sequence;
  std::uint64_t nanoseconds;
  std::uint64_t sector;
  std::uint32_t bytes;
  std::uint32_t action;  ///< Categories in the high half.
  std::uint32_t pid;
  std::uint32_t device;
  std::uint32_t cpu;
  std::uint16_t error;
  std::uint16_t payload_size;

  static constexpr std::uint32_t version_7_magic = 0x65617407;
  static constexpr std::uint32_t write = 1U << 17;
  static constexpr std::uint32_t pass_through = 1U << 25;
  static constexpr std::uint32_t notify = 1U << 26;
  static constexpr std::uint32_t discard = 1U << 29;

  bool has(std::uint32_t category) const { return (action & category) != 0; }
  bool names_process() const { return has(notify) && (action & 0xFF) == 0; }

  BlockStage stage() const {
    if (has(notify)) return BlockStage::none;
    switch (action & 0xFF) {
      case 1:
        return BlockStage::queue;
      case 7:
        return BlockStage::issue;
      case 8:
        return BlockStage::complete;
      default:
        return BlockStage::none;
    }
  }

  BlockOperation operation() const {
    if (has(discard)) return BlockOperation::discard;
    if (has(pass_through) || bytes == 0) return BlockOperation::other;
    return has(write) ? BlockOperation::write : BlockOperation::read;
  }
};
static_assert(sizeof(BlktraceRecord) == 48);

/// The fields that are used, in this machine's byte order; nothing if the magic number is wrong.
std::optional<BlktraceRecord> decode_blktrace(std::string_view bytes) {
  BlktraceRecord record{};
  std::memcpy(&record, bytes.data(), std::min(bytes.size(), sizeof record));
  if (record.magic == BlktraceRecord::version_7_magic) return record;
  if (boost::endian::endian_reverse(record.magic) != BlktraceRecord::version_7_magic) return std::nullopt;
  for (std::uint32_t* field : {&record.bytes, &record.action, &record.pid, &record.device}) {
    boost::endian::endian_reverse_inplace(*field);
  }
  boost::endian::endian_reverse_inplace(record.nanoseconds);
  boost::endian::endian_reverse_inplace(record.payload_size);
  return record;
}

class BlktraceFile {
 public:
  enum class Found : std::uint8_t { record, damage, cut, end };

  explicit BlktraceFile(const TraceFile& file) : bytes_(file) {}

  /// After damage, the next call looks for the next magic number.
  Found next() {
    std::optional<BlktraceRecord> decoded;
    while (!decoded) {
      if (in_damage_) std::memmove(header_.data(), header_.data() + 1, header_.size() - 1);
      const std::span<char> missing = std::span(header_).last(in_damage_ ? 1 : header_.size());
      const std::size_t count = bytes_.read(missing);
      position_ += count;
      if (count < missing.size()) return count == 0 ? Found::end : Found::cut;
      decoded = decode_blktrace({header_.data(), header_.size()});
      if (!decoded && !std::exchange(in_damage_, true)) return Found::damage;
    }
    in_damage_ = false;
    record_ = *decoded;
    payload_ = bytes_.read_string(record_.payload_size);
    position_ += payload_.size();
    return payload_.size() == record_.payload_size ? Found::record : Found::cut;
  }

  const BlktraceRecord& record() const { return record_; }
  const std::string& payload() const { return payload_; }
  std::uint64_t record_start() const {
    return position_ - header_.size() - (in_damage_ ? 0 : payload_.size());
  }

 private:
  ByteReader bytes_;
  std::array<char, sizeof(BlktraceRecord)> header_{};
  BlktraceRecord record_{};
  std::string payload_;
  std::uint64_t position_ = 0;
  bool in_damage_ = false;
};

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

class BlktraceReader final : public Reader {
 public:
  explicit BlktraceReader(Sink& sink) : sink_(sink), file_(sink.file()) {
    std::any& state = sink.recording().format_state;
    if (!state.has_value()) {
      state = Shared{best_blktrace_stage(sink.recording().files)};
      warn_of_block_stage(sink, std::any_cast<Shared&>(state).stage);
    }
    shared_ = std::any_cast<Shared>(&state);
  }

  bool advance() override {
    const BlktraceFile::Found found = file_.next();
    if (found == BlktraceFile::Found::cut) {
      sink_.skip("cut-off last records");
      sink_.warn("the last record is cut off and is left out");
    }
    if (found > BlktraceFile::Found::damage) return false;
    try {
      if (found == BlktraceFile::Found::damage)
        throw BadRecord("found other bytes, expected the magic number 0x65617407");
      take(file_.record());
    } catch (const BadRecord& error) {
      sink_.damaged(0, fmt::format("at byte {}: {}", file_.record_start(), error.cause()));
    }
    return true;
  }

 private:
  struct Shared {
    BlockStage stage = BlockStage::none;
    std::unordered_map<std::uint32_t, std::string> process_names;
  };

  void take(const BlktraceRecord& record) {
    const bool by_process = !sink_.recording().input.processes.empty();
    constexpr std::size_t longest_name = 16;
    if (by_process && record.names_process()) {
      shared_->process_names[record.pid] = before(file_.payload(), '\0').substr(0, longest_name);
    }
    if (record.stage() == BlockStage::none || record.stage() != shared_->stage) {
      return sink_.skip("other steps of a request, and messages");
    }
    const std::string device =
        std::to_string(record.device >> 20) + ',' + std::to_string(record.device & 0xFFFFF);
    const std::string pid = std::to_string(record.pid);
    Origin origin = device_origin(device);
    origin.process_id = pid;
    if (by_process) origin.process_name = shared_->process_names[record.pid];
    emit_block_request(sink_, Stamp{record.nanoseconds} * nanosecond.ps, origin, record.operation(),
                       record.bytes);
  }

  Sink& sink_;
  BlktraceFile file_;
  Shared* shared_ = nullptr;
};

}  // namespace

Format blktrace_format() {
  return {.about = {"blktrace", "Linux block traces, binary, one file a CPU", "srp"},
          .claims_bytes = [](std::string_view head) { return decode_blktrace(head).has_value(); },
          .make_reader = [](Sink& sink) -> std::unique_ptr<Reader> {
            return std::make_unique<BlktraceReader>(sink);
          }};
}

}  // namespace hcasim::traces
