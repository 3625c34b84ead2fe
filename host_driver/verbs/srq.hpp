#pragma once

#include <memory>
#include <vector>

#include "host_driver/core/ring.hpp"
#include "host_driver/verbs/pd.hpp"
#include "host_driver/verbs/qp.hpp"

namespace hcasim {

/// A shared receive queue. Its WQEs complete in any order, so the free ones
/// form a list, and the adapter follows its links.
class Srq {
 public:
  static constexpr std::uint32_t max_depth = (1U << 15) - 1;

  /// What a WQE of 512 bytes holds, which is the largest power of two that the cards take.
  static constexpr std::uint32_t most_scatter = 31;

  /// EINVAL for a depth of 0 or beyond `max_depth`, and ENOMEM when there are too many.
  static Result<std::unique_ptr<Srq>> create(ProtectionDomain& pd, std::uint32_t depth,
                                             std::uint32_t max_scatter = 1);
  Srq(const Srq&) = delete;
  Srq& operator=(const Srq&) = delete;
  ~Srq();

  Srqn number() const { return number_; }
  /// Does not yield. ENOMEM when the queue is full.
  Errno post_receive(std::uint64_t id, const Chunk& buffer);
  PostResult post_receive(std::span<const ReceiveRequest> requests);

  /// Asks for one event, when a message leaves fewer than `limit` receives. 0 takes that back.
  Errno arm(std::uint32_t limit);
  /// The handler runs in interrupt context.
  void on_limit(std::function<void()> handler) { handler_ = std::move(handler); }
  Result<SrqContext> query();

  /// For the driver.
  void notify_limit() const {
    if (handler_) handler_();
  }
  Completion complete(const Cqe& cqe);
  /// Takes back the WQE of a completion that nobody will poll.
  void discard(const Cqe& cqe);

 private:
  struct Slot {
    std::uint64_t id = 0;
    std::uint32_t next_free = 0;
  };

  Srq(ProtectionDomain& pd, Ring ring, std::uint32_t slots, std::uint32_t max_scatter);
  Errno add(const ReceiveRequest& request);
  void append_free(std::uint32_t slot);

  ProtectionDomain::Membership pd_;
  Driver& driver_;
  Ring ring_;
  std::uint32_t max_scatter_;
  std::uint32_t stride_;
  std::function<void()> handler_;
  Srqn number_{};
  bool installed_ = false;
  std::vector<Slot> slots_;
  // The list is never empty, so that a posted WQE always names the one that will be posted next.
  std::uint32_t first_free_ = 0;
  std::uint32_t last_free_ = 0;
  std::uint16_t posted_ = 0;  ///< The counter in the doorbell record, which wraps.
};

}  // namespace hcasim
