// SPDX-License-Identifier: MIT
#pragma once

#include <stdint.h>  // NOLINT(modernize-deprecated-headers): this is C

/// Makes the guest's clock independent of how the host schedules QEMU's threads.
void make_clock_repeatable(void);

/// Moves the guest's clock on, while the guest executes nothing.
void stall_for(int64_t nanoseconds);
