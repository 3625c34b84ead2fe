#include "tests/support/rig.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "base/text.hpp"
#include "testbench/runner/isolation.hpp"

namespace hcasim::test {
namespace {

/// One line for each check, starting with + or -.
std::vector<std::string>& noted_checks() {
  static std::vector<std::string> checks;
  return checks;
}

std::vector<std::string> checks_on_nodes(const Config& config,
                                         const std::function<void(Cluster&)>& director) {
  const std::string lines = run_in_child([&] {
    // Never destroyed: its threads are still blocked when the child exits.
    auto* pair = new Cluster(read_params(config, read_node_params));
    try {
      pair->run([&] { director(*pair); });
    } catch (const std::exception& error) {
      note_check(false, error.what());
    }
    return join(noted_checks(), "\n");
  });
  return lines.empty() ? std::vector<std::string>{"-the simulation checked nothing"} : split(lines, '\n');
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

void on_nodes(const Config& config, const std::function<void(Cluster&)>& director) {
  for (const std::string& check : checks_on_nodes(config, director)) {
    INFO(check);
    CHECK(check.front() == '+');
  }
}

std::vector<std::string> failures_on_nodes(const Config& config,
                                           const std::function<void(Cluster&)>& director) {
  std::vector<std::string> checks = checks_on_nodes(config, director);
  std::erase_if(checks, [](const std::string& check) { return check.front() == '+'; });
  return checks;
}

}  // namespace hcasim::test
