#pragma once

#include <functional>

#include "base/fifo.hpp"
#include "testbench/protocol/recorded_calls.hpp"
#include "testbench/protocol/side.hpp"
#include "testbench/protocol/workers.hpp"

namespace hcasim {

/// The thread that makes a workload's calls other than I/O: mmap and its kin, and recorded registrations.
class ApplicationThread {
 public:
  ApplicationThread(Side& side, std::function<void(const Event&)> on_end)
      : side_(side),
        on_end_(std::move(on_end)),
        thread_(side.platform, "application", 1, [this](std::uint32_t /*number*/) { return make_call(); }) {}

  /// For a program that is one polling thread.
  void make_task() { thread_.make_tasks(); }
  bool acts_on(EventKind kind) const {
    if (needs_talking_ranks(kind) || side_.modes().empty()) return false;
    return is_recorded_call(kind) ? as_recorded(*side_.modes().front()) != nullptr
                                  : side_.memory.process() != nullptr;
  }
  void submit(const Event& call) {
    calls_.push(call);
    thread_.wake_one();
  }

 private:
  static RecordedCalls* as_recorded(Mode& mode) { return dynamic_cast<RecordedCalls*>(&mode); }

  bool make_call() {
    if (calls_.empty()) return false;
    const Event call = calls_.front();
    calls_.pop();
    if (is_recorded_call(call.kind)) {
      const VirtualAddress address =
          side_.memory.locate(call.process, call.address.value_or(VirtualAddress{}));
      for (const std::unique_ptr<Mode>& mode : side_.modes()) as_recorded(*mode)->replay(call, address);
    } else {
      side_.memory.apply(call);
    }
    side_.platform.settle();
    if (on_end_) on_end_(call);
    return true;
  }

  Side& side_;
  std::function<void(const Event&)> on_end_;
  Fifo<Event> calls_;
  Workers thread_;
};

}  // namespace hcasim
