#include "testbench/known_modes.hpp"

#include "base/text.hpp"

namespace hcasim {

std::span<const ModeInfo> known_modes() { return all_modes(); }

const ModeInfo& known_mode(std::string_view name, const Location& where) {
  std::vector<std::string> names;
  for (const ModeInfo& mode : known_modes()) {
    if (equal_ignoring_case(mode.name, name)) return mode;
    names.emplace_back(mode.name);
  }
  throw InputError(where, unknown_name("mode", name, names));
}

}  // namespace hcasim
