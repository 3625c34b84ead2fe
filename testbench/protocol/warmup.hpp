#pragma once

#include <memory>
#include <utility>

#include "traces/event.hpp"

namespace hcasim {

/// A workload in two parts that are replayed one after the other: the warm-up, and what is measured. No I/O
/// is under way between them, so the measured time holds all the work of the measured I/Os and no other.
class WarmupSplit final : public EventSource {
 public:
  WarmupSplit(std::unique_ptr<EventSource> events, std::uint64_t warmup_ios)
      : events_(std::move(events)), warmup_left_(warmup_ios) {}

  /// Goes on to the second part, whose times count from the last I/O of the first.
  void end_warmup() { warming_up_ = false; }

  bool next(Event& event) override {
    if (warming_up_ && warmup_left_ == 0) return false;
    if (!events_->next(event)) return false;
    if (!warming_up_) {
      event.time -= warmup_end_;
    } else if (event.kind == EventKind::io) {
      --warmup_left_;
      warmup_end_ = event.time;
    }
    return true;
  }

 private:
  std::unique_ptr<EventSource> events_;
  std::uint64_t warmup_left_;
  bool warming_up_ = true;
  Time warmup_end_;
};

}  // namespace hcasim
