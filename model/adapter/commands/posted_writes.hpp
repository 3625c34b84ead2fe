#pragma once

#include <array>
#include <functional>

#include "base/fifo.hpp"
#include "firmware_cmds/abi/registers.hpp"
#include "model/kernel.hpp"

namespace hcasim {

/// Writes to registers and doorbells that are still crossing the bus. Most need no event of their own:
/// whatever could notice one applies all that are due before it looks.
class PostedWrites {
 public:
  using Data = std::array<std::byte, 8>;
  struct Write {
    Bar bar = Bar::control;
    std::uint32_t offset = 0;
    Data data{};
  };
  /// Whether a write needs an event at the time of its arrival.
  enum class Timing : std::uint8_t {
    lazy,             ///< It starts nothing.
    arms_idle_queue,  ///< It starts something only if an entry is written to that queue first.
    on_time,
  };

  explicit PostedWrites(std::function<void(const Write&)> apply) : apply_(std::move(apply)) {}

  static Timing timing_of_arming(bool queue_has_entries) {
    return queue_has_entries ? Timing::on_time : Timing::arms_idle_queue;
  }

  /// The next write arrives then, or with the one before it if that is later.
  void note_arrival(Time time) { last_arrival_ = std::max(last_arrival_, time); }
  Time last_arrival() const { return last_arrival_; }
  void push(const Write& write, Timing timing) {
    Pending& pending = pending_.push();
    pending.due = last_arrival_;
    pending.timing = timing;
    pending.write = write;
    if (timing == Timing::arms_idle_queue) ++idle_armings_;
    if (timing == Timing::on_time) timer_.run_at(last_arrival_);
  }

  void catch_up() {
    if (!pending_.empty() && pending_.front().due <= sim_now()) apply_due();
  }
  /// An entry has gone to a queue that is not armed, so an arming on its way may now find it.
  void note_unannounced_entry() {
    if (idle_armings_ != 0) apply_all_on_time();
  }
  void apply_all_on_time();

 private:
  struct Pending {
    Time due;
    Timing timing = Timing::lazy;
    Write write;
  };

  void apply_due();

  std::function<void(const Write&)> apply_;
  Fifo<Pending> pending_;
  Time last_arrival_;
  std::uint32_t idle_armings_ = 0;
  Timer timer_{[this] { apply_due(); }};
};

/// The timer of a block whose state posted writes may change: those that are due are applied before it runs.
class BlockTimer : public Timer {
 public:
  BlockTimer(PostedWrites& posted, auto handler)
      : Timer([&posted, handler] {
          posted.catch_up();
          handler();
        }) {}
};

}  // namespace hcasim
