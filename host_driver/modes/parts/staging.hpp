#pragma once

#include "host_driver/modes/table.hpp"

namespace hcasim {

/// Moves a request's bytes between its buffer and `Exposure::staging`, the way that its direction needs: to
/// the staging memory for a write, from it for a read. Takes no time but that of page faults. Returns false
/// if a user's buffer cannot be touched.
bool move_staged(Driver& driver, AddressSpace* process, const Exposure& exposure);

}  // namespace hcasim
