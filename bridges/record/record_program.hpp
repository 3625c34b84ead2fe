#pragma once

#include <functional>
#include <string>
#include <vector>

#include "bridges/launch.hpp"

namespace hcasim {

/// Runs the command, and writes what it did to `path` as a native trace, unless it did nothing that can be
/// replayed. `tell` gets each line of news for the user. Throws InputError.
Ending record_program(const std::vector<std::string>& command, const std::string& path,
                      const std::function<void(const std::string&)>& tell);

}  // namespace hcasim
