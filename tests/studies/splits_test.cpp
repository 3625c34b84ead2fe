#include "studies/splits.hpp"

#include <set>

#include "studies/check.hpp"
#include "tests/support/catch.hpp"
#include "tests/support/scratch.hpp"

namespace hcasim {
namespace {

RunResult run_that_used(std::initializer_list<std::string> commands, std::uint64_t binds = 0) {
  NodeResult node;
  for (const std::string& command : commands) node.commands[command].count = 1;
  node.counters[static_cast<std::size_t>(Counter::binds)] = binds;
  return {.nodes = {node}};
}

TEST_CASE("the ends of a split keep the sum, and reach the ends of the ranges") {
  const Config shipped = load_config({});
  const std::vector<OpenSplit> splits = open_splits(shipped, run_that_used({}, 1));
  REQUIRE(splits.size() == 1);
  const auto sum = [](const Config& config) {
    return config.number("bind.execute") + config.number("bind.dma_flush");
  };
  std::set<std::string> values;
  for (const Assignments& end : splits.front().alternatives) {
    Config config = shipped;
    for (const std::string& assignment : end) config.assign(assignment, {});
    CHECK(sum(config) == Approx(sum(shipped)).epsilon(0.001));
    values.insert(end.begin(), end.end());
  }
  CHECK(values.contains("bind.execute=500ns"));
  CHECK(splits.front().alternatives.size() == 2);
}

TEST_CASE("a split is closed by the user's value or by a calibration that decides it") {
  const test::Scratch scratch;
  const auto open_with = [&](const std::string& settings) {
    const std::string path = scratch.write("card.toml", "extends = 'tavor'\n" + settings);
    return open_splits(load_config({.adapter = path}), run_that_used({}, 1)).size();
  };
  const auto fitted = [](const std::string& name, const std::string& doubt) {
    return name + " = { value = '4us', basis = 'fitted', source = 'Fitted to lab.csv" + doubt + "' }\n";
  };
  CHECK(open_with("") == 1);
  CHECK(open_with("bind.execute = '3us'") == 0);
  CHECK(open_with(fitted("bind.execute", "") + fitted("bind.dma_flush", "")) == 0);
  CHECK(open_with(fitted("bind.execute", "; the data cannot tell it apart from bind.dma_flush") +
                  fitted("bind.dma_flush", "; the data cannot tell it apart from bind.execute")) == 1);
  CHECK(open_splits(load_config({}), run_that_used({})).empty());
}

TEST_CASE("every alternative fits the published registration figures about as well as the shipped values") {
  MeasurementTable table = read_measurements("published");
  keep_matching_rows(table.rows, "experiment=nfs_read", {});
  const auto worst_error = [&](const Assignments& values) {
    RowOverrides overrides;
    for (const std::string& assignment : values) overrides.set.push_back({assignment});
    return summarize_errors(check_table(table, overrides, {}, 2).rows).worst;
  };
  const double shipped = worst_error({});
  const std::vector<OpenSplit> splits =
      open_splits(load_config({}), run_that_used({"WRITE_MTT", "SYNC_TPT"}, 1));
  CHECK(splits.size() == 4);
  for (const OpenSplit& split : splits) {
    INFO(split.cause);
    for (const Assignments& alternative : split.alternatives)
      CHECK(worst_error(alternative) < shipped + 0.03);
  }
}

}  // namespace
}  // namespace hcasim
