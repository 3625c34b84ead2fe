#include "tests/support/rig.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cstdlib>

#include "base/text.hpp"
#include "testbench/runner/isolation.hpp"

namespace hcasim::test {
namespace {

/// One line for each check, starting with + or -.
std::vector<std::string>& noted_checks() {
  static std::vector<std::string> checks;
  return checks;
}

std::vector<std::string> checks_in_child(const std::function<void()>& body) {
  const std::string lines = run_in_child([&] {
    ::setenv("SYSTEMC_DISABLE_COPYRIGHT_MESSAGE", "1", 1);
    try {
      body();
    } catch (const std::exception& error) {
      note_check(false, error.what());
    }
    return join(noted_checks(), "\n");
  });
  return lines.empty() ? std::vector<std::string>{"-the simulation checked nothing"} : split(lines, '\n');
}

/// `nodes` is what a Cluster is made from.
void direct_cluster(const auto& nodes, const std::function<void(Cluster&)>& director) {
  auto* cluster = new Cluster(nodes);  // Never destroyed: its threads are still blocked when the child exits.
  cluster->run([&] { director(*cluster); });
}

}  // namespace

Config config_of(const std::string& adapter, const std::vector<std::string>& overrides,
                 const std::string& workload) {
  ConfigRequest request{adapter, workload};
  for (const std::string& assignment : overrides) request.overrides.push_back({assignment, {"test"}});
  return load_config(request);
}

void note_check(bool passed, const std::string& text, std::source_location where) {
  std::string line = fmt::format("{}{}:{}: {}", passed ? '+' : '-', where.file_name(), where.line(), text);
  std::replace(line.begin(), line.end(), '\n', ' ');
  noted_checks().push_back(std::move(line));
}

void in_child(const std::function<void()>& body) {
  for (const std::string& check : checks_in_child(body)) {
    INFO(check);
    CHECK(check.front() == '+');
  }
}

void on_nodes(const Config& config, const std::function<void(Cluster&)>& director) {
  in_child([&] { direct_cluster(read_params(config, read_node_params), director); });
}

void on_cluster(const Config& config, std::uint32_t nodes, const std::function<void(Cluster&)>& director) {
  const NodeParams params = read_params(config, read_node_params);
  std::vector<NodeSpec> specs;
  specs.reserve(nodes);
  for (std::uint32_t i = 0; i < nodes; ++i) specs.push_back({fmt::format("node_{}", i), params});
  in_child([&] { direct_cluster(specs, director); });
}

std::vector<std::string> failures_on_nodes(const Config& config,
                                           const std::function<void(Cluster&)>& director) {
  std::vector<std::string> checks =
      checks_in_child([&] { direct_cluster(read_params(config, read_node_params), director); });
  std::erase_if(checks, [](const std::string& check) { return check.front() == '+'; });
  return checks;
}

}  // namespace hcasim::test
