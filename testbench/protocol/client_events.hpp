#pragma once

#include <cstdint>
#include <limits>
#include <memory>

#include "testbench/protocol/run_params.hpp"

namespace hcasim {

/// One client's part of a workload, in two halves that are replayed one after the other: the warm-up, and
/// what is measured. No I/O is under way between them, so the measured time holds all the work of the
/// measured I/Os and no other.
class ClientEvents final : public EventSource {
 public:
  struct Share {
    /// Of the source's I/Os, whichever client they are for.
    std::uint64_t warmup_ios = 0;
    std::uint64_t measured_ios = std::numeric_limits<std::uint64_t>::max();
    Spread spread = Spread::copy;
    std::uint32_t client = 0;
    std::uint32_t clients = 1;
  };

  ClientEvents(std::unique_ptr<EventSource> events, const Share& share)
      : events_(std::move(events)), share_(share), ios_left_(share.warmup_ios) {}

  /// Goes on to the second half, whose times count from the last I/O of the first.
  void end_warmup() {
    ios_left_ = share_.measured_ios;
    origin_ = last_io_;
  }

  bool next(Event& event) override {
    while (ios_left_ != 0 && events_->next(event)) {
      if (event.kind == EventKind::io) {
        --ios_left_;
        last_io_ = event.time;
      }
      event.time -= origin_;
      if (is_own(event)) return true;
    }
    return false;
  }

 private:
  bool is_own(const Event& event) const {
    if (share_.spread == Spread::process) return event.process % share_.clients == share_.client;
    // Any of a process's threads may use what one of them maps or registers.
    const bool is_for_all = event.kind != EventKind::io && event.kind != EventKind::wait;
    return share_.spread == Spread::copy || is_for_all || event.stream % share_.clients == share_.client;
  }

  std::unique_ptr<EventSource> events_;
  Share share_;
  std::uint64_t ios_left_;
  Time last_io_;
  Time origin_;
};

}  // namespace hcasim
