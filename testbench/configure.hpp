#pragma once

#include <memory>
#include <span>
#include <string>
#include <vector>

#include "base/params/config.hpp"

namespace hcasim {

/// Every parameter of the model, the driver, the modes and the workloads.
std::shared_ptr<const Schema> parameter_schema();

/// "KEY=VALUE", and the option or line that it came from.
struct Override {
  std::string assignment;
  Location origin;
};

struct ConfigRequest {
  std::string adapter = "tavor";  ///< A shipped name or a TOML file.
  std::string workload = "nfs";   ///< Likewise.
  std::vector<Override> overrides;
  /// Blamed if the adapter or workload cannot be found.
  Location adapter_origin{"--config"};
  Location workload_origin;
};

/// Later ones win: the shipped parts of adapter and workload, the config's own files, its `[preset.NAME]`
/// tables, the user's workload files, the overrides. Throws InputError. Does not start SystemC.
Config load_config(const ConfigRequest& request);

/// Checks the rules that tie parameters together. `load_config` has done so; call it after changing values.
void validate_config(const Config& config);

/// A config from `load_config` with further overrides, without its files being read again.
Config with_overrides(Config config, std::span<const Override> overrides);

}  // namespace hcasim
