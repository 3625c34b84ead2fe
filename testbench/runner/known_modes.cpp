#include "testbench/runner/known_modes.hpp"

#include "base/text.hpp"
#include "testbench/protocol/as_recorded.hpp"

namespace hcasim {

std::span<const ModeInfo> known_modes() {
  if (find_mode(as_recorded_name) == nullptr) register_mode(as_recorded_mode());
  return all_modes();
}

const ModeInfo& known_mode(std::string_view name, const Location& where) {
  std::vector<std::string> names;
  for (const ModeInfo& mode : known_modes()) {
    if (equal_ignoring_case(mode.name, name)) return mode;
    names.emplace_back(mode.name);
  }
  throw InputError(where, unknown_name("mode", name, names));
}

}  // namespace hcasim
