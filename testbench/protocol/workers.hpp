#pragma once

#include <functional>
#include <string>
#include <vector>

#include "host_driver/platform.hpp"

namespace hcasim {

/// Up to `limit` threads, each started when it is first needed.
class Workers {
 public:
  /// `work(number)` is called until it returns false, which means that there is nothing to do.
  Workers(Platform& platform, std::string name, std::uint32_t limit, std::function<bool(std::uint32_t)> work)
      : platform_(platform), name_(std::move(name)), limit_(limit), work_(std::move(work)) {}

  /// From now on the threads stand for tasks of one polling thread, and pay no context switch to wake.
  void make_tasks() { are_tasks_ = true; }
  /// Blocks the calling one of these threads until it is woken.
  void block(const char* waiting_for) const {
    if (are_tasks_) {
      platform_.park(waiting_for);
    } else {
      platform_.sleep(waiting_for);
    }
  }

  /// Gets one more thread working, if there is one.
  void wake_one() {
    if (!idle_.empty()) {
      platform_.wake(idle_.back());
      idle_.pop_back();
    } else if (started_ < limit_) {
      platform_.spawn(name_, [this, number = started_++] { serve(number); });
    }
  }

 private:
  [[noreturn]] void serve(std::uint32_t number) {
    while (true) {
      while (work_(number)) {
      }
      idle_.push_back(platform_.this_thread());
      block(nullptr);
    }
  }

  Platform& platform_;
  std::string name_;
  std::uint32_t limit_;
  std::function<bool(std::uint32_t)> work_;
  bool are_tasks_ = false;
  std::uint32_t started_ = 0;
  std::vector<ThreadId> idle_;
};

}  // namespace hcasim
