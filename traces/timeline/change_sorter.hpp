#pragma once

#include <cstdint>
#include <functional>
#include <span>
#include <vector>

#include "traces/timeline/writer.hpp"

namespace hcasim {

/// Something that happens to a signal of a waveform.
struct SignalChange {
  Tick at;
  std::uint64_t signal : 20;
  std::int64_t value : 44;
};

/// Puts changes in order of time, and those of one time in the order given, however late each came. A span is
/// reported when it ends, which may be a whole run after it began, so no buffer would be long enough. Sorted
/// batches go to a temporary file instead, and are merged from there. Throws InputError if that file fails.
class ChangeSorter {
 public:
  explicit ChangeSorter(std::size_t batch_size = 16384);
  ~ChangeSorter();
  ChangeSorter(const ChangeSorter&) = delete;
  ChangeSorter& operator=(const ChangeSorter&) = delete;

  void add(SignalChange change) {
    batch_.push_back(change);
    if (batch_.size() == batch_size_) spill();
  }
  /// Hands over all of them, a stretch at a time.
  void drain(const std::function<void(std::span<const SignalChange>)>& take);

 private:
  /// The part of a batch in the file that has not been handed over. Positions count changes.
  struct Run {
    Tick next_at = 0;
    std::size_t next = 0;
    std::size_t end = 0;
    std::vector<SignalChange> block;  ///< Some of it, from `block_start` on; empty if it must be read.
    std::size_t block_start = 0;
  };

  void sort_batch();
  void spill();
  std::span<const SignalChange> unread(Run& run) const;

  std::size_t batch_size_;
  std::vector<SignalChange> batch_;
  std::vector<SignalChange> spare_;
  std::vector<Run> runs_;
  std::size_t spilled_ = 0;
  int descriptor_;
};

}  // namespace hcasim
