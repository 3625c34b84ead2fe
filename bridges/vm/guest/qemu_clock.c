// SPDX-License-Identifier: MIT
// A guest's clock is its count of instructions plus a bias, which takes up stalls and idle time. QEMU gives
// the CPU a budget of instructions that ends at the next timer, and adds them to the count when it leaves the
// CPU. This file is built and loaded with qemu_device.c.

// clang-format off: QEMU wants this header first.
#include "qemu/osdep.h"
// clang-format on

#include "qemu_clock.h"
#include "hw/core/cpu.h"
#include "qemu/main-loop.h"
#include "qemu/seqlock.h"
#include "qemu/timer.h"
#include "softmmu/timers-state.h"

void stall_for(int64_t nanoseconds) {
  if (nanoseconds == 0) return;
  seqlock_write_lock(&timers_state.vm_clock_seqlock, &timers_state.vm_clock_lock);
  qatomic_set_i64(&timers_state.qemu_icount_bias, timers_state.qemu_icount_bias + nanoseconds);
  seqlock_write_unlock(&timers_state.vm_clock_seqlock, &timers_state.vm_clock_lock);
  // The stall has brought the next timer nearer, so make QEMU work out a new budget.
  cpu_exit(first_cpu);
}

static void do_nothing(CPUState* cpu, run_on_cpu_data unused) {
  (void)cpu;
  (void)unused;
}

/// When QEMU's main thread wakes and finds the CPU halted, it moves the clock on to the next timer. If the
/// CPU's last instructions have not been counted yet, the clock then overshoots by that many. Queueing an
/// empty job for the CPU makes the main thread leave the clock alone; the CPU wakes it again once it is idle.
static void prevent_early_skip(Notifier* notifier, void* unused) {
  (void)notifier;
  (void)unused;
  const bool halted = qatomic_load_acquire(&first_cpu->halted) != 0;
  const bool all_counted = qatomic_load_acquire(&first_cpu->icount_budget) == 0;
  if (!halted || !all_counted) async_run_on_cpu(first_cpu, do_nothing, RUN_ON_CPU_NULL);
}

void make_clock_repeatable(void) {
  static Notifier on_waking = {.notify = prevent_early_skip};
  main_loop_poll_add_notifier(&on_waking);
}
