// SPDX-License-Identifier: MIT
#pragma once

/// Keeps a fault of QEMU's `cmpxchg16b` from setting the CPU's control flags.
void guard_control_flags(void);
