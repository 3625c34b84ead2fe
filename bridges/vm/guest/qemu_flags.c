// SPDX-License-Identifier: MIT
// QEMU works out the arithmetic flags late, from the last operation and its operands. In 7.2, `cmpxchg16b`
// may do that with an outdated operation, and so take a whole operand for the flags. That is harmless if the
// next arithmetic overwrites them. But if the CPU is stopped or interrupted first, the operand's bits set the
// trap, direction or virtual-8086 flag. Guests stop often, and Linux's allocator and Open MPI use the
// instruction. This file is built and loaded with qemu_device.c.

#define NEED_CPU_H
#define CONFIG_TARGET "config-target.h"

// clang-format off: QEMU wants these headers first.
#include "qemu/osdep.h"
#include "cpu.h"
// clang-format on

#include "qemu_flags.h"
#include "hw/core/tcg-cpu-ops.h"

static const struct TCGCPUOps* qemus_hooks;
static struct TCGCPUOps guarded_hooks;

static void keep_only_arithmetic_flags(CPUState* cpu) {
  CPUX86State* registers = cpu->env_ptr;
  if (registers->cc_op == CC_OP_EFLAGS) registers->cc_src &= CC_O | CC_S | CC_Z | CC_A | CC_P | CC_C;
}

static void on_stop(CPUState* cpu) {
  keep_only_arithmetic_flags(cpu);
  qemus_hooks->cpu_exec_exit(cpu);
}

static void on_exception(CPUState* cpu) {
  keep_only_arithmetic_flags(cpu);
  qemus_hooks->do_interrupt(cpu);
}

static bool on_interrupt(CPUState* cpu, int request) {
  keep_only_arithmetic_flags(cpu);
  return qemus_hooks->cpu_exec_interrupt(cpu, request);
}

void guard_control_flags(void) {
  qemus_hooks = first_cpu->cc->tcg_ops;
  guarded_hooks = *qemus_hooks;
  guarded_hooks.cpu_exec_exit = on_stop;
  guarded_hooks.do_interrupt = on_exception;
  guarded_hooks.cpu_exec_interrupt = on_interrupt;
  first_cpu->cc->tcg_ops = &guarded_hooks;
}
