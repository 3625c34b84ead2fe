// SPDX-License-Identifier: MIT
#pragma once

#include "hw/pci/pci.h"

/// Makes each shared folder on the bus serve its guest in the same instructions on every run. `on_exchange`
/// is called after each request to the folder that is tagged "exchange".
void make_folders_repeatable(PCIBus* bus, void (*on_exchange)(void));
