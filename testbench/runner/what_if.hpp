#pragma once

#include <string>

#include "base/params/config.hpp"
#include "host_driver/modes/table.hpp"
#include "testbench/protocol/run_params.hpp"

namespace hcasim {

/// The config with the hardware that the mode needs.
Config with_hardware_for(Config config, const ModeInfo& mode);

/// The "KEY=VALUE" that the mode needs and the config's adapter lacks. Empty if it lacks nothing.
std::string missing_hardware(const Config& config, const ModeInfo& mode);

/// Whether the config has what the mode needs only because that was switched on: its chip, as shipped, has
/// not.
bool was_given_hardware_for(const Config& config, const ModeInfo& mode);

/// Says, as a clause, why the protocol does not allow large I/Os in its messages. Empty if it does.
std::string objection_to_large_inline(const ProtocolParams& protocol);

}  // namespace hcasim
