#include "model/host/cpu.hpp"

#include <fmt/core.h>

#include <utility>

#include "base/error.hpp"

namespace hcasim {

Cpu::Cpu(const sc_core::sc_module_name& name, const HostParams& params, MemoryBus& memory_bus, Probe& probe)
    : sc_module(name), params_(params), memory_bus_(memory_bus), probe_(probe), cores_(params.cores) {
  for (std::size_t i = 0; i < cores_.size(); ++i) cores_[i].track = probe.track(fmt::format("cpu {}", i));
  interrupt_track_ = probe.track("cpu interrupts");
  interrupts_ = &add_context("the interrupt handler");
  start_process(*interrupts_, [this] { serve_interrupts(); });
}

Cpu::Context& Cpu::add_context(std::string name) {
  Context& context = *threads_.emplace_back(std::make_unique<Context>());
  context.id = static_cast<Thread>(threads_.size() - 1);
  context.name = std::move(name);
  return context;
}

void Cpu::start_process(Context& context, std::function<void()> body) {
  constexpr std::size_t stack_size = 512 * kib;
  const auto run_to_end = [this, &context, run = std::move(body)] {
    try {
      current_ = &context;
      run();
      context.state = State::idle;
      release_core(context);
    } catch (...) {
      if (!failure_) failure_ = std::current_exception();
      Agenda::get().pause();
    }
    current_ = nullptr;
  };
  context.coroutine.emplace(run_to_end, stack_size);
}

Cpu::Thread Cpu::spawn(std::string name, std::function<void()> body) {
  Context& thread = add_context(std::move(name));
  start_process(thread, std::move(body));
  thread.keeps_context = true;
  make_ready(thread, now());
  return thread.id;
}

void Cpu::on_interrupt_edge() {
  interrupt_raised_ = std::min(interrupt_raised_, sim_now() + params_.interrupt_latency);
  if (interrupts_->state == State::idle)
    interrupts_->coroutine->resume_at(sim_now() + params_.interrupt_latency + params_.interrupt);
}

void Cpu::serve_interrupts() {
  Context& self = *interrupts_;
  while (true) {
    self.state = State::running;
    while (interrupt_raised_ != Time::never()) {
      self.clock = interrupt_began_ = std::max(std::exchange(interrupt_raised_, Time::never()), self.clock);
      spend(params_.interrupt);
      probe_.count(Counter::interrupts);
      settle();
      if (handler_) handler_();
      charge_interrupt(interrupt_began_, self.clock - interrupt_began_);
    }
    self.state = State::idle;
    block(self);
  }
}

void Cpu::charge_interrupt(Time from, Time duration) {
  probe_.span(interrupt_track_, "interrupt", from, from + duration);
  // The last core takes interrupts, and threads prefer the first.
  Core& core = cores_.back();
  if (core.owner != nullptr) {
    core.stolen += duration;
  } else {
    count_polling(core, from);
    core.free_at = std::max(core.free_at, from) + duration;
  }
}

void Cpu::block(Context& thread) {
  current_ = nullptr;
  SimThread::suspend();
  thread.last_resumed = sim_now();
  current_ = &thread;
}

void Cpu::settle() {
  Context& self = *current_;
  if (self.core != nullptr) self.clock += std::exchange(self.core->stolen, {});
  if (self.clock <= sim_now()) return;
  current_ = nullptr;
  SimThread::suspend_until(self.clock);
  self.last_resumed = sim_now();
  current_ = &self;
}

// A copy stands still for as long as DMA or another core holds the memory bus, and during that delay they may
// hold it again.
void Cpu::copy(std::uint64_t bytes, Time alone) {
  settle();
  const Time own_use = memory_bus_.time_for(2 * bytes);
  Time step = std::max(alone, own_use);
  memory_bus_.carry(sim_now(), 2 * bytes, sim_now(), sim_now() + step);
  const Time negligible = step / 32;
  // The bus takes turns, so each access waits for at most one of every other core and one of the adapter.
  Time delay_left = own_use * cores_.size();
  Time accounted_for = memory_bus_.busy(sim_now()) + own_use;
  while (step > negligible) {
    spend(step);
    settle();
    const Time held = memory_bus_.busy(sim_now());
    step = std::clamp(held - accounted_for, Time{}, delay_left);
    delay_left -= step;
    accounted_for = held;
  }
  spend(step);
}

void Cpu::count_polling(Core& core, Time until) {
  if (core.spinners == 0 || until <= core.free_at) return;
  probe_.span(core.track, "polling", core.free_at, until);
  polling_ += until - core.free_at;
  core.free_at = until;
}

void Cpu::assign(Core& core, Context& thread) {
  count_polling(core, thread.clock);
  core.owner = &thread;
  core.since = std::max(thread.clock, core.free_at);
  thread.core = &core;
  thread.state = State::running;
  thread.clock = core.since;
  if (!std::exchange(thread.keeps_context, false)) {
    thread.clock += params_.context_switch;
    working_ += params_.context_switch;
    probe_.count(Counter::context_switches);
  }
  thread.coroutine->resume_at(thread.clock);
}

void Cpu::make_ready(Context& thread, Time at) {
  thread.clock = std::max({thread.clock, at, sim_now()});
  Core* best = nullptr;
  // A core on which nobody polls is best, and then the one that is free first.
  const auto rank = [&](const Core& core) {
    return std::pair(core.spinners != 0, std::max(core.free_at, thread.clock));
  };
  for (Core& core : cores_) {
    if (core.owner == nullptr && (best == nullptr || rank(core) < rank(*best))) best = &core;
  }
  if (best != nullptr) {
    assign(*best, thread);
  } else {
    thread.state = State::ready;
    // Only a task of the polling thread still finds its context in place once it has waited for a core.
    thread.keeps_context = thread.parked;
    run_queue_.push(&thread);
  }
}

void Cpu::release_core(Context& thread) {
  invariant(thread.core != nullptr, "an interrupt handler tried to sleep");
  Core& core = *std::exchange(thread.core, nullptr);
  thread.clock += std::exchange(core.stolen, {});
  probe_.span(core.track, thread.name, core.since, thread.clock);
  core.owner = nullptr;
  core.free_at = thread.clock;
  if (run_queue_.empty()) return;
  Context& next = *run_queue_.front();
  run_queue_.pop();
  assign(core, next);
}

void Cpu::sleep(const char* waiting_for) {
  Context& self = *current_;
  self.state = State::sleeping;
  self.waiting_for = waiting_for;
  release_core(self);
  block(self);
}

void Cpu::park(const char* waiting_for) {
  Context& self = *current_;
  self.keeps_context = true;
  self.parked = true;
  sleep(waiting_for);
  self.parked = false;
}

void Cpu::sleep_for(Time duration) {
  Context& self = *current_;
  self.state = State::idle;
  release_core(self);
  if (duration > max_simulated_time - self.clock) throw SimulationError(run_too_long);
  self.coroutine->resume_at(self.clock + duration);
  block(self);
  make_ready(self, sim_now());
  block(self);
}

void Cpu::wake(Thread thread) {
  Context& target = *threads_[thread];
  if (target.state == State::sleeping) make_ready(target, now());
  if (target.state == State::spinning) end_spin(target, now());
}

// A polling thread lends its core to any thread that finds no other, as one that calls sched_yield would.
void Cpu::spin(Extent watched, Time until, const char* waiting_for) {
  Context& self = *current_;
  invariant(self.core != nullptr, "an interrupt handler tried to poll");
  Core& core = *self.core;
  self.state = State::spinning;
  self.waiting_for = waiting_for;
  self.watched = watched;
  ++core.spinners;
  spinners_.push_back(&self);
  release_core(self);
  if (until != Time::never()) end_spin(self, until);
  block(self);

  std::erase(spinners_, &self);
  self.clock = sim_now();
  if (core.owner == nullptr) count_polling(core, self.clock);
  --core.spinners;
  self.keeps_context = true;
  if (core.owner == nullptr) {
    assign(core, self);
  } else {
    make_ready(self, self.clock);
  }
  const bool runs_at_once = self.state == State::running && self.clock == sim_now();
  if (runs_at_once) {
    self.coroutine->cancel_resume();
  } else {
    block(self);
  }
}

void Cpu::end_spin(Context& thread, Time at) { thread.coroutine->resume_at(std::max(at, thread.clock)); }

void Cpu::notice_write(Extent written, Time at) {
  for (Context* thread : spinners_) {
    if (written.address < thread->watched.end() && thread->watched.address < written.end())
      end_spin(*thread, at);
  }
}

void Cpu::mmio_read(std::uint64_t address, Bytes into) {
  Context& self = *std::exchange(current_, nullptr);
  prepare(self.read, tlm::TLM_READ_COMMAND, address, into.data(), into.size());
  sc_core::sc_time delay = delay_until(self.clock);
  mmio->b_transport(self.read, delay);
  current_ = &self;
  spend(time_after(delay) - self.clock);
}

Time Cpu::polling() const {
  Time total = polling_;
  for (const Core& core : cores_) {
    if (core.owner == nullptr && core.spinners != 0) total += std::max(sim_now() - core.free_at, Time{});
  }
  return total;
}

Time Cpu::working() const {
  Time total = working_;
  for (const Core& core : cores_) {
    Time free_at = core.owner != nullptr ? core.owner->clock + core.stolen : core.free_at;
    // An interrupt under way is charged to its core only when it ends.
    if (&core == &cores_.back() && interrupts_->state == State::running)
      free_at = std::max(free_at, interrupt_began_) + (interrupts_->clock - interrupt_began_);
    total -= std::max(free_at - sim_now(), Time{});
  }
  return total;
}

std::vector<std::string> Cpu::waiting() const {
  std::vector<std::string> lines;
  for (const std::unique_ptr<Context>& thread : threads_) {
    const bool blocked = thread->state == State::sleeping || thread->state == State::spinning;
    if (blocked && thread->waiting_for != nullptr) {
      lines.push_back(fmt::format("{} waits for {}", thread->name, thread->waiting_for));
    }
  }
  return lines;
}

std::vector<std::string> Cpu::active_since(Time time) const {
  std::vector<std::string> names;
  for (const std::unique_ptr<Context>& thread : threads_) {
    if (thread->last_resumed >= time) names.push_back(thread->name);
  }
  return names;
}

}  // namespace hcasim
