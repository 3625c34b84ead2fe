#pragma once

#include <array>
#include <cstdint>
#include <memory>
#include <optional>

#include "host_driver/core/daemon.hpp"
#include "host_driver/verbs/cq.hpp"

namespace hcasim {

/// Where the handlers of completions run.
enum class ProgressKind : std::uint8_t {
  interrupt,  ///< In interrupt context, as in NFS/RDMA.
  polled,     ///< On a thread that spins on the CQ, as in MPI.
};

/// The CQ of one or more endpoints, and what drains it. It must outlive them.
class Progress {
 public:
  /// `entries` is the sum of the endpoints' send and receive depths. Throws InputError if it cannot be had.
  Progress(Driver& driver, ProgressKind kind, std::uint32_t entries);
  Progress(const Progress&) = delete;
  Progress& operator=(const Progress&) = delete;
  ~Progress();

  Cq& cq() { return *cq_; }
  /// Waits until no handler is running.
  void wait_until_idle();
  /// Resetting one QP can leave the others' completions where no event announces them; this takes those.
  void catch_up();

 private:
  /// Handles completions until there are none, or about `budget` of them.
  void drain(std::uint64_t budget = ~std::uint64_t{0});
  void spin();

  Driver& driver_;
  std::unique_ptr<Cq> cq_;
  std::array<Completion, 8> batch_;
  bool draining_ = false;
  bool stopping_ = false;
  WaitQueue idle_;
  std::optional<ThreadId> spinning_;
  std::optional<Daemon> poller_;
};

}  // namespace hcasim
