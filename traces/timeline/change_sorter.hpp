#pragma once

#include <cstdint>
#include <functional>
#include <span>
#include <vector>

#include "traces/timeline/writer.hpp"

namespace hcasim {

/// Something that happens to a signal of a waveform.
class SignalChange {
 public:
  SignalChange() = default;
  static constexpr std::size_t signal_limit() { return std::size_t{1} << signal_bits; }

  SignalChange(Tick time, std::size_t signal, std::int64_t value)
      : at(time), packed_(value << signal_bits | static_cast<std::int64_t>(signal)) {}

  std::size_t signal() const { return static_cast<std::size_t>(packed_ & ((1 << signal_bits) - 1)); }
  std::int64_t value() const { return packed_ >> signal_bits; }

  Tick at = 0;

 private:
  static constexpr int signal_bits = 20;
  std::int64_t packed_ = 0;  ///< Not bit fields, whose partial stores stall the copy that follows.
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
    batch_[used_] = change;
    if (++used_ == batch_size_) spill();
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
  std::size_t used_ = 0;
  std::vector<SignalChange> spare_;
  std::vector<Run> runs_;
  std::size_t spilled_ = 0;
  int descriptor_;
};

}  // namespace hcasim
