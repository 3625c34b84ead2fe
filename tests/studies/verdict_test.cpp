#include "studies/verdict.hpp"

#include "base/random.hpp"
#include "report/findings.hpp"
#include "studies/influence.hpp"
#include "tests/support/catch.hpp"

namespace hcasim {
namespace {

RunResult made_up_run(const std::string& mode, double mb_s, double cpu_us, Safety safety = {}) {
  return {.mode = mode, .ios = 100, .throughput_mb_s = mb_s, .cpu_us_per_io = cpu_us, .safety = safety};
}

std::vector<DrawnParameter> random_parameters(std::size_t count, std::size_t draws, Random& random) {
  std::vector<DrawnParameter> parameters(count);
  for (std::size_t p = 0; p < count; ++p) {
    parameters[p].name = std::to_string(p);
    for (std::size_t draw = 0; draw < draws; ++draw) parameters[p].values.push_back(random.uniform());
  }
  return parameters;
}

TEST_CASE("the recommendation takes the least CPU among the real modes within 1% of the fastest") {
  std::vector<RunResult> results{
      made_up_run("dreamt", 2000, 1), made_up_run("copying", 1000, 67),
      made_up_run("strict", 991, 38), made_up_run("lazy", 995, 27, {.linger_us_max = 5000, .writable = true}),
      made_up_run("slow", 989, 5),    made_up_run("failing", 1000, 2)};
  results[0].what_if = true;
  results[0].what_if_reason = "no card has it";
  results[5].failed_ios = 1;
  const Verdict verdict = judge(results, Ranking::throughput);
  CHECK(verdict.recommended.mode->mode == "lazy");
  CHECK(verdict.recommended_safe.mode->mode == "strict");
  CHECK(verdict.fastest_real->mode == "copying");
  const std::vector<std::string> text = verdict_sentences(verdict);
  CHECK(text.front().starts_with("Recommended: lazy at 995 MB/s"));
  CHECK_THAT(text.front(), ContainsSubstring("5 ms after the I/O, and the peer can write"));
  CHECK_THAT(text.back(), ContainsSubstring("dreamt is a what-if: no card has it."));

  const Verdict within_terms =
      judge(results, Ranking::throughput, parse_requirements("cpu_us_per_io<10", {}));
  CHECK(within_terms.recommended_safe.mode->mode == "slow");
  CHECK(verdict_sentences(within_terms).front().starts_with("Recommended with cpu_us_per_io<10: slow at"));
  CHECK(judge(std::span(results).first(1), Ranking::throughput).recommended.mode == nullptr);
}

TEST_CASE("the verdict names a mode whose range reaches past the recommended one") {
  std::vector<RunResult> results{made_up_run("known", 500, 1), made_up_run("open", 330, 1)};
  const auto rivals = [&](Ranking ranking, Interval figures) {
    const std::vector<SplitRange> ranges{{.mode = "open", .figures = figures}};
    return judge(results, ranking, {}, ranges).recommended.may_be_faster.size();
  };
  CHECK(rivals(Ranking::throughput, {164, 735}) == 1);
  CHECK(rivals(Ranking::throughput, {164, 480}) == 0);
  results[0].latency_us.mean = 100;
  results[1].latency_us.mean = 200;
  CHECK(rivals(Ranking::latency, {90, 300}) == 1);
  CHECK(rivals(Ranking::latency, {110, 300}) == 0);
}

TEST_CASE("why names the growth of cached regions where it costs, and only there") {
  RunResult result = made_up_run("pin_cache", 2, 1);
  result.bottleneck = "arrivals";
  result.latency_us.mean = 1000;
  const auto why = [&](std::uint64_t growths, double register_us) {
    result.counters[static_cast<std::size_t>(Counter::pin_cache_misses)] = 100;
    result.counters[static_cast<std::size_t>(Counter::cache_growths)] = growths;
    result.breakdown_us[static_cast<std::size_t>(Phase::registration)] = register_us;
    return explain(result);
  };
  CHECK_THAT(why(99, 900), ContainsSubstring("registered again, larger") && !ContainsSubstring("workload"));
  CHECK_THAT(why(1, 900), !ContainsSubstring("larger"));
  CHECK_THAT(why(99, 9), !ContainsSubstring("larger"));
}

TEST_CASE("a parameter that decides the outcome is named only when the draws can show it") {
  Random random(1, "test");
  // One order in 60 matches five draws or their reverse, so some of 60 parameters do by chance.
  const std::vector<DrawnParameter> few = random_parameters(60, 5, random);
  CHECK(significant_influences(few[7].values, few).empty());
  const std::vector<DrawnParameter> many = random_parameters(60, 30, random);
  const std::vector<Influence> found = significant_influences(many[7].values, many);
  REQUIRE_FALSE(found.empty());
  CHECK(found.front().parameter == "7");
  CHECK(found.front().correlation == Approx(1));
}

TEST_CASE("chance is seldom blamed on any of many parameters") {
  Random random(2, "test");
  const std::vector<DrawnParameter> parameters = random_parameters(60, 20, random);
  int blamed = 0;
  for (const DrawnParameter& noise : random_parameters(100, 20, random))
    blamed += significant_influences(noise.values, parameters).empty() ? 0 : 1;
  // One is expected. Testing each parameter at 1% would give 45.
  CHECK(blamed <= 4);
}

}  // namespace
}  // namespace hcasim
