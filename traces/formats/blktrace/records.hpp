#pragma once

#include <array>
#include <cstdint>
#include <string>
#include <string_view>

#include "traces/formats/common/block.hpp"
#include "traces/input/byte_reader.hpp"

namespace hcasim::traces {

/// What is used of the kernel's record, in either of its versions.
struct BlktraceRecord {
  std::uint64_t nanoseconds = 0;
  std::uint64_t sector = 0;
  std::uint64_t action = 0;  ///< What happened in the low byte, and categories from bit 16 on.
  std::uint32_t bytes = 0;
  std::uint32_t pid = 0;
  std::uint32_t device = 0;

  bool names_process() const;
  BlockStage stage() const;
  BlockOperation operation() const;
};

bool starts_blktrace_record(std::string_view bytes);

/// The records of one CPU, in the byte order of the machine that made them.
class BlktraceFile {
 public:
  enum class Found : std::uint8_t { record, damage, cut, end };

  explicit BlktraceFile(const TraceFile& file) : bytes_(file) {}

  /// After damage, the next call looks for the next magic number.
  Found next();

  const BlktraceRecord& record() const { return record_; }
  const std::string& payload() const { return payload_; }
  /// Of the latest record or damage.
  std::uint64_t start() const { return start_; }

 private:
  bool read(std::span<char> out);

  ByteReader bytes_;
  std::array<char, 64> header_{};
  BlktraceRecord record_;
  std::string payload_;
  std::uint64_t position_ = 0;
  std::uint64_t start_ = 0;
  bool in_damage_ = false;
};

}  // namespace hcasim::traces
