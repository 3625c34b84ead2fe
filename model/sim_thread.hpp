#pragma once

#include <functional>
#include <memory>

#include "model/kernel.hpp"

namespace hcasim {

/// Blocking code on a stack of its own, which a timer resumes. Unlike an SC_THREAD it has a place in the
/// agenda's order, and needs no guard page, of which Linux allows a process too few for a large cluster.
class SimThread {
 public:
  /// It starts when it is first resumed. `body` must not throw.
  SimThread(std::function<void()> body, std::size_t stack_size, Timer::Order order = Timer::Order::as_made);
  /// One that has not ended is left as it stands: its destructors would need the simulation.
  ~SimThread();

  /// The earliest time asked for counts.
  void resume_at(Time time) { timer_.run_at(time); }
  void cancel_resume() { timer_.cancel(); }

  /// Null outside such a thread.
  static SimThread* running() { return running_thread; }
  /// Blocks the running thread until it is resumed.
  static void suspend();
  /// The same, until `time` at the latest.
  static void suspend_until(Time time) {
    if (running_thread->timer_.skip_to(time)) return;
    running_thread->resume_at(time);
    suspend();
  }

 private:
  struct Coroutine;
  void resume();

  static inline SimThread* running_thread = nullptr;
  std::unique_ptr<Coroutine> coroutine_;
  Timer timer_;
};

/// Blocks the caller, which is a SimThread or an SC_THREAD.
void wait_until(Time time);

/// Something that one SimThread may wait for.
class Condition {
 public:
  void wait() {
    waiter_ = SimThread::running();
    SimThread::suspend();
    waiter_ = nullptr;
  }
  /// Does nothing if no thread waits.
  void notify_at(Time time) {
    if (waiter_ != nullptr) waiter_->resume_at(time);
  }

 private:
  SimThread* waiter_ = nullptr;
};

}  // namespace hcasim
