// SPDX-License-Identifier: MIT
#pragma once

#include "hw/pci/pci.h"
#include "lock_step.h"

/// Makes each shared folder on the bus serve its guest in the same instructions on every run. `stop_guest` is
/// called after each request to the folder that is tagged "exchange", and before each to "current".
void make_folders_repeatable(PCIBus* bus, void (*stop_guest)(enum GuestStop));
