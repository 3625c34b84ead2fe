#include "testbench/runner/what_if.hpp"

#include <fmt/core.h>

#include "base/quantity.hpp"
#include "testbench/configure.hpp"

namespace hcasim {

Config with_hardware_for(Config config, const ModeInfo& mode) {
  for (const std::string_view setting : mode.what_if) config.assign(setting, {std::string(mode.name)});
  return config;
}

std::string missing_hardware(const Config& config, const ModeInfo& mode) {
  const Config needed = with_hardware_for(config, mode);
  for (const ParamSpec& spec : config.schema().specs()) {
    if (needed.text(spec.name) != config.text(spec.name))
      return fmt::format("{}={}", spec.name, needed.text(spec.name));
  }
  return {};
}

bool was_given_hardware_for(const Config& config, const ModeInfo& mode) {
  return mode.is_what_if() && missing_hardware(config, mode).empty() &&
         !missing_hardware(load_config({.adapter = config.text("adapter.chip")}), mode).empty();
}

std::string objection_to_large_inline(const ProtocolParams& protocol) {
  if (protocol.large_inline) return {};
  if (protocol.inline_limit == 0) return "the protocol has no inline data";
  return fmt::format("the protocol's messages are limited to {}, with {} of inline data",
                     human_size(protocol.header + protocol.inline_limit), human_size(protocol.inline_limit));
}

}  // namespace hcasim
