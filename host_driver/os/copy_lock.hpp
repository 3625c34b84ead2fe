#pragma once

#include "host_driver/core/waiting.hpp"
#include "host_driver/driver.hpp"

namespace hcasim {

/// Makes a connection's copies one at a time, as a socket does with its byte stream.
class CopyLock {
 public:
  explicit CopyLock(Platform& platform) : turns_(platform, 1) {}

  void charge_copy(const Driver& driver, std::uint64_t bytes) {
    Platform& platform = driver.platform();
    platform.settle();
    const Turn turn(turns_, "an earlier copy on its connection");
    const Time begin = platform.now();
    driver.charge_copy(bytes);
    platform.settle();
    held_ += platform.now() - begin;
  }
  Time held() const { return held_; }

 private:
  Semaphore turns_;
  Time held_;
};

/// Takes a copy's time, in its turn if there is a lock.
inline void charge_copy(const Driver& driver, CopyLock* lock, std::uint64_t bytes) {
  if (lock == nullptr) return driver.charge_copy(bytes);
  lock->charge_copy(driver, bytes);
}

}  // namespace hcasim
