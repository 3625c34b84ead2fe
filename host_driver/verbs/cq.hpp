#pragma once

#include <cstdint>
#include <deque>
#include <functional>
#include <memory>
#include <optional>
#include <span>

#include "host_driver/core/ring.hpp"
#include "host_driver/driver.hpp"
#include "host_driver/verbs/work.hpp"

namespace hcasim {

/// A completion queue. It must outlive its QPs.
class Cq {
 public:
  /// Holds at least `entries`. From user space, making and destroying it are system calls.
  static Result<std::unique_ptr<Cq>> create(Driver& driver, std::uint32_t entries,
                                            bool from_user_space = false);
  Cq(const Cq&) = delete;
  Cq& operator=(const Cq&) = delete;
  ~Cq();

  Cqn number() const { return number_; }
  std::uint32_t capacity() const { return ring_->entries() - 1; }
  /// What a poller watches.
  Extent memory() const { return ring_->ring().extent(); }

  /// Keeps the completions that are waiting. ENOMEM if the new ring would not hold them.
  Errno resize(std::uint32_t entries);
  /// Takes what had arrived when the thread last yielded, and returns how many. Does not yield.
  std::size_t poll(std::span<Completion> completions);
  /// Asks for one event, which comes at once if completions have come since the last one and are waiting.
  void arm(bool solicited_only = false);
  /// The handler runs in interrupt context, for `completion` and `cq_error`.
  void on_event(std::function<void(EventType)> handler) { handler_ = std::move(handler); }

  // For the driver.
  void notify(EventType event);
  /// Drops the completions of a QP that has been reset. Its SRQ, if it has one, gets their WQEs back.
  void purge(Qpn qpn, Srq* srq);

 private:
  Cq(Driver& driver, EntryRing ring, bool from_user_space)
      : driver_(driver),
        ring_(std::make_unique<EntryRing>(std::move(ring))),
        from_user_space_(from_user_space) {}
  static Result<EntryRing> create_ring(Driver& driver, std::uint32_t entries);
  std::optional<Cqe> next_entry();
  void set_all_aside();
  void report_consumed();

  Driver& driver_;
  std::unique_ptr<EntryRing> ring_;
  bool from_user_space_;
  Cqn number_{};
  bool installed_ = false;
  std::uint32_t reported_ = 0;
  std::uint8_t arm_sequence_ = 1;
  /// Completions that come before those in the ring: a purge or a resize took them out, or an error implied
  /// them.
  std::deque<Cqe> set_aside_;
  std::function<void(EventType)> handler_;
};

}  // namespace hcasim
