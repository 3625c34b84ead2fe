#include "model/sim_thread.hpp"

#include <boost/context/fiber.hpp>
#include <boost/context/fixedsize_stack.hpp>
#include <utility>
#include <vector>

#ifdef HCASIM_SANITIZE
#include <sanitizer/common_interface_defs.h>
#endif

namespace hcasim {

struct StackBounds {
  const void* bottom = nullptr;
  std::size_t size = 0;
};

namespace {

// ASan must be told of each change of stack.
#ifdef HCASIM_SANITIZE
void begin_switch(void** own_frames, StackBounds to) {
  __sanitizer_start_switch_fiber(own_frames, to.bottom, to.size);
}
void end_switch(void* own_frames, StackBounds& from) {
  __sanitizer_finish_switch_fiber(own_frames, &from.bottom, &from.size);
}
#else
void begin_switch(void** /*own_frames*/, StackBounds /*to*/) {}
void end_switch(void* /*own_frames*/, StackBounds& /*from*/) {}
#endif

/// Never destroys it, and keeps it in reach so that a leak checker sees that this is meant.
void keep_for_good(std::shared_ptr<void> object) {
  static auto* kept = new std::vector<std::shared_ptr<void>>;
  kept->push_back(std::move(object));
}

}  // namespace

struct SimThread::Coroutine {
  boost::context::fiber self;
  boost::context::fiber agenda;
  StackBounds own_stack;
  StackBounds agenda_stack;
};

SimThread::SimThread(std::function<void()> body, std::size_t stack_size, Timer::Order order)
    : coroutine_(std::make_unique<Coroutine>()), timer_([this] { resume(); }, order) {
  boost::context::fixedsize_stack allocator(stack_size);  // Only the pages that are used take memory.
  const boost::context::stack_context stack = allocator.allocate();
  Coroutine& coroutine = *coroutine_;
  coroutine.own_stack = {static_cast<char*>(stack.sp) - stack.size, stack.size};
  const auto enter = [&coroutine, run = std::move(body)](boost::context::fiber&& agenda) {
    end_switch(nullptr, coroutine.agenda_stack);
    coroutine.agenda = std::move(agenda);
    run();
    begin_switch(nullptr, coroutine.agenda_stack);
    return std::move(coroutine.agenda);
  };
  coroutine.self = {std::allocator_arg, boost::context::preallocated(stack.sp, stack.size, stack), allocator,
                    enter};
}

SimThread::~SimThread() {
  if (coroutine_->self) keep_for_good(std::move(coroutine_));
}

void SimThread::resume() {
  Coroutine& coroutine = *coroutine_;
  if (!coroutine.self) return;
  running_thread = this;
  void* frames = nullptr;
  StackBounds left;
  begin_switch(&frames, coroutine.own_stack);
  coroutine.self = std::move(coroutine.self).resume();
  end_switch(frames, left);
  running_thread = nullptr;
}

void SimThread::suspend() {
  Coroutine& coroutine = *running_thread->coroutine_;
  void* frames = nullptr;
  begin_switch(&frames, coroutine.agenda_stack);
  coroutine.agenda = std::move(coroutine.agenda).resume();
  end_switch(frames, coroutine.agenda_stack);
}

void wait_until(Time time) {
  if (SimThread::running() == nullptr) return sc_core::wait(delay_until(time));
  SimThread::suspend_until(time);
}

}  // namespace hcasim
