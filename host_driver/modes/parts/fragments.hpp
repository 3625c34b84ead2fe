#pragma once

#include <memory>

#include "host_driver/modes/table.hpp"

namespace hcasim {

/// A fragment is a piece that starts inside a page after a gap. As Linux SRP does, this names each one by bus
/// address, under a key for all memory, and leaves the runs between them to `mode`. If the MPT has no room
/// for that key, `mode` is returned as it is.
std::unique_ptr<Mode> with_physical_fragments(const ModeSetup& setup, std::unique_ptr<Mode> mode);

}  // namespace hcasim
