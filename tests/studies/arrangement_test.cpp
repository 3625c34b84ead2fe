#include "studies/variation.hpp"
#include "studies/workload_choice.hpp"
#include "tests/support/catch.hpp"
#include "tests/support/scratch.hpp"

namespace hcasim::test {
namespace {

TEST_CASE("a job that is cut short measures that many I/Os, however its clients share the trace") {
  const std::string spread = GENERATE("copy", "process");
  const Scratch scratch;
  std::string trace = "hcasim-trace 1\npreset nfs\npace max\n";
  for (int i = 0; i < 100; ++i) trace += "0 main read 4KiB process=" + std::to_string(i % 4) + "\n";
  ComparisonRequest request{
      .modes = parse_mode_variants("all_physical", {}),
      .overrides = {
          {"workload.clients=4", {}}, {"workload.warmup=10", {}}, {"workload.spread=" + spread, {}}}};
  choose_trace(request, {.path = scratch.write("t.trace", trace)}, {});
  const Job whole = plan_comparison(request).jobs.front();
  CHECK(measured_ios(whole) == (spread == "copy" ? 390 : 90));
  CHECK(run_job(whole).ios == measured_ios(whole));

  const Job cut = cut_to(whole, 50);
  CHECK(measured_ios(cut) == 50);
  CHECK(run_job(cut).ios == 50);
}

TEST_CASE("the short runs of a study grow with the clients") {
  const auto shortened_ios = [](const std::string& clients, const std::string& depth) {
    const ConfigRequest request{
        .overrides = {{"workload.clients=" + clients, {}}, {"workload.depth=" + depth, {}}}};
    return measured_ios(shortened({.config = load_config(request), .mode = "fmr"}));
  };
  CHECK(shortened_ios("1", "32") == 2000);
  CHECK(shortened_ios("16", "32") == 16 * 32 * 15);
  CHECK(shortened_ios("64", "1") == 64 * 200);
}

}  // namespace
}  // namespace hcasim::test
