#pragma once

#include "firmware_cmds/abi/management.hpp"
#include "host_driver/driver.hpp"

namespace hcasim {

/// MAD_IFC: puts a datagram to the card's own agents. EINVAL if they give no answer, or refuse it.
Result<Mad> ask_agent(Driver& driver, std::uint8_t port, const Mad& request);

Result<PortInfo> query_port(Driver& driver, std::uint8_t port);
Result<PortCounters> query_port_counters(Driver& driver, std::uint8_t port);

}  // namespace hcasim
