#pragma once

#include <algorithm>

#include "base/units.hpp"

namespace hcasim {

/// Times the completions of all senders from the end of a warm-up, so that filling the pipe does not count.
class CompletionTally {
 public:
  CompletionTally(std::uint64_t warmup, std::uint64_t measured) : warmup_(warmup), measured_(measured) {}

  bool finished() const { return count_ >= warmup_ + measured_; }
  void add(Time at) {
    if (++count_ == warmup_) began_ = at;
    if (count_ == warmup_ + measured_) ended_ = at;
  }
  /// In MB/s, if each moved `size` bytes.
  double rate(std::uint64_t size) const {
    return static_cast<double>(measured_) / std::max(ended_ - began_, Time{1}).us() *
           static_cast<double>(size);
  }

 private:
  std::uint64_t warmup_;
  std::uint64_t measured_;
  std::uint64_t count_ = 0;
  Time began_;
  Time ended_;
};

}  // namespace hcasim
