#include "testbench/runner/server_config.hpp"

#include <fmt/core.h>

#include <filesystem>

#include "base/params/config_file.hpp"
#include "base/text.hpp"
#include "host_driver/params.hpp"
#include "testbench/cluster/node_params.hpp"
#include "testbench/configure.hpp"
#include "testbench/protocol/run_params.hpp"

namespace hcasim {
namespace {

void take_hardware(Config& server, const Config& hardware) {
  static const Schema names = schema_of(read_node_params, read_driver_params);
  std::vector<std::pair<std::string, Setting>> settings;
  for (const ParamSpec& spec : names.specs()) {
    const Setting& present = server.setting(spec.name);
    const bool from_command_line = present.origin.line == 0;
    const bool stays =
        from_command_line || spec.kind == ParamKind::setting || spec.kind == ParamKind::workload;
    settings.emplace_back(spec.name, stays ? present : hardware.setting(spec.name));
  }
  for (const auto& [name, setting] : settings) server.put(name, setting);
}

void apply_change(Config& server, const std::string& assignment, const Location& origin) {
  static const Schema servers_own = schema_of(read_server_params);
  const std::string_view pattern = trim(std::string_view(assignment).substr(0, assignment.find('=')));
  server.assign(assignment, origin);
  for (const std::size_t index : server.schema().matching(pattern, origin)) {
    const std::string& name = server.schema().specs()[index].name;
    if (name == "server.config" || name == "server.set")
      throw InputError(origin, fmt::format("{} says what the server starts from; set it with --set", name));
    if (is_run_parameter(name) && !servers_own.find(name))
      throw InputError(origin,
                       fmt::format("{} is the same for the server and its clients; set it for all", name));
  }
}

}  // namespace

std::optional<std::string> server_adapter_of(const Config& config) {
  const Setting& named = config.setting("server.config");
  if (equal_ignoring_case(named.text, ServerParams::same_as_client)) return std::nullopt;
  // A file finds another beside itself.
  if (named.origin.line == 0 || is_shipped_config(named.text, ConfigKind::adapter)) return named.text;
  return std::filesystem::path(named.origin.file).parent_path() / named.text;
}

Config server_config_of(const Config& config) {
  const std::optional<std::string> adapter = server_adapter_of(config);
  const Setting& changes = config.setting("server.set");
  const bool has_changes = !equal_ignoring_case(changes.text, ServerParams::no_changes);
  Config server = config;
  if (adapter)
    take_hardware(
        server, load_config({.adapter = *adapter, .adapter_origin = config.setting("server.config").origin}));
  if (has_changes) {
    for (const std::string& assignment : split(changes.text, ';'))
      apply_change(server, assignment, changes.origin);
  }
  if (adapter || has_changes) validate_config(server);
  return server;
}

}  // namespace hcasim
