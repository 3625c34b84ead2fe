#pragma once

#include <memory>
#include <vector>

#include "host_driver/core/ring.hpp"
#include "host_driver/verbs/pd.hpp"
#include "host_driver/verbs/work.hpp"

namespace hcasim {

/// A shared receive queue, whose WQEs have one scatter entry. They complete in any order, so the free ones
/// form a list, and the adapter follows its links.
class Srq {
 public:
  static constexpr std::uint32_t max_depth = (1U << 15) - 1;

  /// EINVAL for a depth of 0 or beyond `max_depth`, and ENOMEM when there are too many.
  static Result<std::unique_ptr<Srq>> create(ProtectionDomain& pd, std::uint32_t depth);
  Srq(const Srq&) = delete;
  Srq& operator=(const Srq&) = delete;
  ~Srq();

  Srqn number() const { return number_; }
  /// Does not yield. ENOMEM when the queue is full.
  Errno post_receive(std::uint64_t id, const Chunk& buffer);

  /// For the driver.
  Completion complete(const Cqe& cqe);
  /// Takes back the WQE of a completion that nobody will poll.
  void discard(const Cqe& cqe);

 private:
  struct Slot {
    std::uint64_t id = 0;
    std::uint32_t next_free = 0;
  };

  Srq(ProtectionDomain& pd, Ring ring, std::uint32_t slots);
  void append_free(std::uint32_t slot);

  ProtectionDomain::Membership pd_;
  Driver& driver_;
  Ring ring_;
  Srqn number_{};
  bool installed_ = false;
  std::vector<Slot> slots_;
  // The list is never empty, so that a posted WQE always names the one that will be posted next.
  std::uint32_t first_free_ = 0;
  std::uint32_t last_free_ = 0;
  std::uint16_t posted_ = 0;  ///< The counter in the doorbell record, which wraps.
};

}  // namespace hcasim
