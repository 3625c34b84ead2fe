#include "studies/sweep/identity.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <boost/crc.hpp>
#include <fstream>
#include <nlohmann/json.hpp>
#include <sstream>

#include "base/text.hpp"
#include "base/version.hpp"
#include "testbench/results/result_json.hpp"

namespace hcasim {
namespace {

/// Whoever changes the model and rebuilds it keeps the version number, so the program's bytes count too.
std::string program_digest() {
  std::ostringstream bytes;
  bytes << std::ifstream("/proc/self/exe", std::ios::binary).rdbuf();
  return short_digest(bytes.view());
}

/// As it reads back from JSON, which replaces the bytes of a file's name that are not UTF-8.
std::string as_saved(const std::string& text) { return Json::parse(json_text(text)).get<std::string>(); }

/// Those whose values the results depend on: the clients', and the user's own files for the server.
std::vector<NamedConfig> deciding_configs(const SweepPlan& plan) {
  std::vector<NamedConfig> configs = plan.reference().configs;
  for (const ServerFile& file : server_files(plan.request_with_every_server())) {
    configs.push_back(
        {"the server's " + file.path, load_config({.adapter = file.path, .adapter_origin = file.named_at})});
  }
  return configs;
}

}  // namespace

std::string short_digest(std::string_view bytes) {
  constexpr std::uint64_t ones = ~std::uint64_t{0};
  boost::crc_optimal<64, 0x42F0E1EBA9EA3693, ones, ones, true, true> crc;  // CRC-64/XZ
  crc.process_bytes(bytes.data(), bytes.size());
  return fmt::format("{:016x}", crc.checksum());
}

SweepIdentity identity_of(const SweepPlan& plan) {
  const ComparisonRequest& request = plan.request();
  SweepIdentity identity{{"--config", as_saved(join(request.configs, ","))},
                         {"--modes", join(plan.modes(), ",")},
                         {"--verify", request.verify ? "on" : "off"},
                         {"build", program_digest()},
                         {"version", std::string(version())}};
  std::vector<std::string> axes;
  for (const SweepAxis& axis : plan.axes()) axes.push_back(axis.key + "=" + join(axis.values, ","));
  identity["--vary"] = join(axes, " ");
  if (const std::optional<RecordedWorkload>& cut = plan.reference().trace; cut && request.trace)
    identity["trace"] = fmt::format("{} I/Os, hash {:016x}", cut->summary.ios(), request.trace->summary.hash);
  for (const NamedConfig& named : deciding_configs(plan)) {
    for (const ParamSpec& spec : named.config.schema().specs())
      identity[parameter_key(spec.name, named.name)] = named.config.text(spec.name);
  }
  return identity;
}

std::set<std::string> given_keys(const SweepPlan& plan) {
  const std::vector<std::string> files = input_files(plan.request_with_every_server());
  std::set<std::string> keys;
  if (!plan.request().modes.empty()) keys.insert("--modes");
  for (const NamedConfig& named : deciding_configs(plan)) {
    for (const ParamSpec& spec : named.config.schema().specs()) {
      const Setting& setting = named.config.setting(spec.name);
      if (setting.chosen_by_user || std::count(files.begin(), files.end(), setting.origin.file) != 0)
        keys.insert(parameter_key(spec.name, named.name));
    }
  }
  return keys;
}

std::string parameter_key(std::string_view parameter, std::string_view config) {
  return as_saved(fmt::format("{} on {}", parameter, config));
}

std::string entry_of(const SweepIdentity& identity, const std::string& key) {
  const auto found = identity.find(key);
  return found == identity.end() ? "none" : found->second;
}

std::string maker_of(const SweepIdentity& identity) {
  return fmt::format("hcasim {}, build {}", entry_of(identity, "version"), entry_of(identity, "build"));
}

std::string first_difference(const SweepIdentity& before, const SweepIdentity& now,
                             const std::vector<std::string>& keys) {
  for (const std::string& key : keys) {
    if (entry_of(before, key) != entry_of(now, key))
      return fmt::format("{} was {} and is now {}", key, quote(entry_of(before, key)),
                         quote(entry_of(now, key)));
  }
  return {};
}

}  // namespace hcasim
