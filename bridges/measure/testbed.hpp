#pragma once

#include <string>
#include <vector>

#include "bridges/measure/device.hpp"

namespace hcasim::measure {

/// What a table says of the card and the host that it was measured on.
struct Testbed {
  Testbed(const Device& device, const Options& options);

  std::string source;  ///< The card, firmware, kernel and CPU.
  std::string config;
  /// Where they are known to differ from that config, as KEY=VALUE.
  std::vector<std::string> settings;
};

}  // namespace hcasim::measure
