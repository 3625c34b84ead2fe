#pragma once

#include <deque>

#include "model/host/cpu.hpp"
#include "tests/model/idle_target.hpp"
#include "tests/model/times.hpp"

namespace hcasim::test {

/// Cores with no adapter. A context switch takes 5 us. An interrupt takes 2 us to arrive and 3 us to enter. A
/// byte holds the memory bus for 1 ns.
class BareCpu {
 public:
  explicit BareCpu(std::uint32_t cores)
      : cpu("cpu", {.cores = cores, .context_switch = us(5), .interrupt_latency = us(2), .interrupt = us(3)},
            memory_bus, probe) {
    cpu.mmio(registers_.socket);
  }

  /// Something that happens then, outside any thread.
  void at(Time time, std::function<void()> event) { timers_.emplace_back(std::move(event)).run_at(time); }
  /// For a thread.
  void work(Time duration) {
    cpu.spend(duration);
    cpu.settle();
  }

  Probe probe;
  MemoryBus memory_bus{Rate{1000}};
  Cpu cpu;

 private:
  IdleTarget registers_{"registers"};
  std::deque<Timer> timers_;
};

}  // namespace hcasim::test
