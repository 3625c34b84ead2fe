#pragma once

#include <optional>
#include <string>

#include "base/params/config.hpp"

namespace hcasim {

/// What `server.config` names: a shipped config or a path. Nothing if the server is as the clients are.
std::optional<std::string> server_adapter_of(const Config& config);

/// The server's view of a run. Its adapter, host and driver are those of `server.config`, apart from what the
/// command line sets, and then `server.set` is applied. Throws InputError.
Config server_config_of(const Config& config);

}  // namespace hcasim
