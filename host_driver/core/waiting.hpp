#pragma once

#include <cstdint>
#include <vector>

#include "host_driver/platform.hpp"

namespace hcasim {

/// Threads that sleep until something changes.
class WaitQueue {
 public:
  explicit WaitQueue(Platform& platform) : platform_(&platform) {}

  void wait_until(const char* waiting_for, auto ready) {
    while (!ready()) {
      sleepers_.push_back(platform_->this_thread());
      platform_->sleep(waiting_for);
    }
  }
  void wake_all() {
    for (const ThreadId thread : sleepers_) platform_->wake(thread);
    sleepers_.clear();
  }

 private:
  Platform* platform_;
  std::vector<ThreadId> sleepers_;
};

/// Units that are handed out first come, first served. A thread takes all that it needs at once, so no two
/// threads hold a part each and wait for the rest.
class Semaphore {
 public:
  Semaphore(Platform& platform, std::uint64_t units) : platform_(&platform), free_(units) {}

  /// Returns whether it had to wait.
  bool acquire(std::uint64_t units, const char* waiting_for);
  void release(std::uint64_t units);
  std::uint64_t available() const { return free_; }

 private:
  struct Claim {
    ThreadId thread{};
    std::uint64_t units = 0;
    bool granted = false;
  };

  Platform* platform_;
  std::uint64_t free_;
  std::vector<Claim*> claims_;
};

/// Holds one unit of a semaphore, which so serves as a mutex.
class Turn {
 public:
  Turn(Semaphore& semaphore, const char* waiting_for) : semaphore_(semaphore) {
    semaphore_.acquire(1, waiting_for);
  }
  Turn(const Turn&) = delete;
  Turn& operator=(const Turn&) = delete;
  ~Turn() { semaphore_.release(1); }

 private:
  Semaphore& semaphore_;
};

}  // namespace hcasim
