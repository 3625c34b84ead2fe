#include <set>

#include "studies/sweep/axis.hpp"
#include "studies/sweep/gather.hpp"
#include "studies/sweep/runner.hpp"
#include "tests/support/catch.hpp"

namespace hcasim {
namespace {

using Texts = std::vector<std::string>;

SweepAxis axis_of(const std::string& text) { return parse_axis(text, *parameter_schema(), {"--vary"}); }

/// Each point has a mode "safe" and a mode "risky", which leaves memory exposed, with these throughputs.
SweepResult judged_grid(const Texts& axes, const std::vector<std::pair<double, double>>& throughputs) {
  const SweepPlan plan({}, axes, {});
  SweepResult sweep{.axes = plan.axes()};
  for (const auto& [safe, risky] : throughputs) {
    sweep.points.emplace_back(plan.point(sweep.points.size())).results = {
        {.mode = "safe", .throughput_mb_s = safe},
        {.mode = "risky", .throughput_mb_s = risky, .safety = {.linger_us_max = 1}}};
  }
  find_best_modes(sweep, {});
  return sweep;
}

TEST_CASE("lists and ranges give their values in order, each once") {
  CHECK(axis_of("workload.size=4KiB..1MiB*4").values == Texts{"4KiB", "16KiB", "64KiB", "256KiB", "1MiB"});
  CHECK(axis_of("size=1KiB..5KiB*2, 4096B ,3KiB").values == Texts{"1KiB", "2KiB", "4KiB", "3KiB"});
  CHECK(axis_of("depth=1..3,8").values == Texts{"1", "2", "3", "8"});
  CHECK(axis_of("depth=1..4*1.3").values == Texts{"1", "2", "3", "4"});
  CHECK(axis_of("ios=1e+3..2e+3+5e+2").values == Texts{"1000", "1500", "2000"});
  CHECK(axis_of("workload.read_share=0..0.3+0.1").values == Texts{"0", "0.1", "0.2", "0.3"});
  CHECK(axis_of("link.latency=500ns..1.5us+500ns").values == Texts{"500ns", "1us", "1.5us"});
  CHECK(axis_of("firmware.*.base=0..40cy+20cy").values == Texts{"0cy", "20cy", "40cy"});
  CHECK(axis_of("FMR_POOL.cache=on,off").values == Texts{"true", "false"});
}

TEST_CASE("an axis has numbers only if all its values are comparable") {
  CHECK(axis_of("size=1KiB,2KiB").numbers == std::vector<double>{1024, 2048});
  CHECK(axis_of("size=1KiB..1MiB*2").logarithmic);
  CHECK_FALSE(axis_of("depth=1..9").logarithmic);
  CHECK_FALSE(axis_of("size=1KiB,uniform:1KiB:2KiB").dimension);
  CHECK_FALSE(axis_of("link.latency=1us,40cy").dimension);
}

TEST_CASE("a bad axis is refused with its cause") {
  const auto [text, cause] = GENERATE(table<std::string, std::string>({
      {"depth", "KEY=VALUES"},
      {"workload.dept=1", "workload.depth"},
      {"depth=1,,2", "empty value"},
      {"depth=8..1", "lower end first"},
      {"depth=1..8*1", "factor above 1"},
      {"depth=1..8+0", "step above 0"},
      {"seed=0..8*2", "start above 0"},
      {"size=4KiB..8KiB", "a factor or a step"},
      {"size=4096", "unit"},
      {"link.latency=1us..400cy*2", "all in cycles"},
      {"fmr_pool.cache=off..on", "number at each end"},
      {"seed=0..1e15", "limit of 10000"},
  }));
  CHECK_THROWS_WITH(axis_of(text), ContainsSubstring(cause));
}

TEST_CASE("a grid that is too large or contradicts itself is refused") {
  const auto plan = [](const Texts& axes) {
    return SweepPlan({.overrides = {{"workload.ios=9", {"--ios"}}}}, axes, {});
  };
  CHECK(plan({"seed=1..100", "depth=1..20"}).points() == 2000);
  CHECK_THROWS_WITH(plan({"seed=1..101", "depth=1..100"}), ContainsSubstring("10100 points"));
  CHECK_THROWS_WITH(plan({"seed=1..10000"}), ContainsSubstring("the limit is 100000"));
  CHECK_THROWS_WITH(plan({"firmware.*.base=1us", "firmware.NOP.base=2us"}),
                    ContainsSubstring("varied twice"));
  CHECK_THROWS_WITH(plan({"ios=1,2"}), ContainsSubstring("also fixed by --ios"));
}

TEST_CASE("shards share out every run once, and every mode among them") {
  constexpr std::size_t modes = 4;
  std::vector<int> holders(41);
  for (const char* text : {"0/4", "1/4", "2/4", "3/4"}) {
    std::set<std::size_t> modes_held;
    for (std::size_t run = 0; run < holders.size(); ++run) {
      if (!parse_shard(text, {}).holds(run)) continue;
      ++holders[run];
      modes_held.insert(run % modes);
    }
    CHECK(modes_held.size() == modes);
  }
  CHECK(holders == std::vector<int>(41, 1));
  CHECK(parse_shard("4/4", {}).index == parse_shard("0/4", {}).index);
  for (const char* text : {"5/4", "0/0", "3", "1/2/3", "-1/2"})
    CHECK_THROWS_AS(parse_shard(text, {}), InputError);
}

TEST_CASE("the best mode changes where another leads by more than a tie") {
  const SweepResult sweep = judged_grid({"depth=1..4"}, {{100, 90}, {100, 100.4}, {100, 102}, {100.4, 100}});
  REQUIRE(sweep.changes.size() == 1);
  CHECK(sweep.changes[0].before == 1);
  CHECK(sweep.changes[0].after == 2);
  CHECK(sweep.points[2].best == Texts{"risky"});
  CHECK(sweep.points[3].best_safe == Texts{"safe"});
}

TEST_CASE("of modes that are level none is the best, and the one with less CPU is recommended") {
  SweepResult sweep = judged_grid({"depth=1"}, {{100, 100.4}});
  const SweepPoint& point = sweep.points.front();
  CHECK(sole_leader(point.best).empty());
  CHECK(point.recommended == Texts{"safe", "risky"});
  sweep.points.front().results.back().cpu_us_per_io = 1;
  find_best_modes(sweep, {});
  CHECK(point.recommended == Texts{"safe"});
}

TEST_CASE("changes are found along each axis of a grid") {
  const SweepResult sweep = judged_grid({"depth=1,2", "seed=1,2"}, {{2, 1}, {2, 1}, {2, 1}, {1, 2}});
  std::set<std::array<std::size_t, 3>> found;
  for (const BestModeChange& change : sweep.changes) found.insert({change.axis, change.before, change.after});
  CHECK(found == std::set<std::array<std::size_t, 3>>{{0, 1, 3}, {1, 2, 3}});
}

}  // namespace
}  // namespace hcasim
