#pragma once

#include <optional>

#include "firmware_cmds/abi/addresses.hpp"
#include "firmware_cmds/tables.hpp"

namespace hcasim {

/// Follows the chain from the GID's hash, as the receive engine does for each multicast packet.
std::optional<MulticastGroup> find_group(Tables& tables, Gid gid);

}  // namespace hcasim
