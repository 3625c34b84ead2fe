// Why the caches miss, and their curves.

#include <fmt/core.h>

#include "tests/cli/printed.hpp"

namespace hcasim::test {
namespace {

nlohmann::json result_of(const std::string& options) {
  return json_printed(Scratch(), "hcasim run --no-ranges " + options).at("results").at(0);
}

nlohmann::json curve_of(const nlohmann::json& printed, const std::string& side, const std::string& cache) {
  for (const nlohmann::json& curve : printed.at("curves")) {
    if (curve.at("side") == side && curve.at("cache") == cache) return curve;
  }
  return {};
}

double misses_at(const nlohmann::json& curve, int entries) {
  for (const nlohmann::json& point : curve.at("points")) {
    if (point.at("entries") == entries) return point.at("misses_per_io");
  }
  return -1;
}

}  // namespace

TEST_CASE("the causes of a cache's misses add up, and agree with the counters") {
  const nlohmann::json result = result_of("--mode fmr --clients 2 --ios 400 --warmup 100");
  for (const char* side : {"client", "server"}) {
    for (const char* name : {"mpt", "mtt", "qp"}) {
      const nlohmann::json& cache = result.at("caches").at(side).at(name);
      int by_cause = 0;
      for (const nlohmann::json& misses : cache.at("causes")) by_cause += misses.get<int>();
      CHECK(cache.at("misses") == by_cause);
      CHECK(cache.at("payload_misses").get<int>() + cache.at("ring_misses").get<int>() == by_cause);
    }
  }
  const nlohmann::json& mpt = result.at("caches").at("client").at("mpt");
  CHECK(mpt.at("misses") == result.at("counters").at("mpt_misses"));
  CHECK(mpt.at("causes").at("wiped") > mpt.at("misses").get<double>() / 2);
}

TEST_CASE("a context cache that is too small for the clients misses, and slows the server") {
  const std::string options =
      "--mode fmr_pool --clients 16 --size 1KiB --depth 2 --ios 3000 --warmup 500 --config arbel";
  const nlohmann::json ample = result_of(options);
  const nlohmann::json small = result_of(options + " --server-set adapter.context_cache.entries=4");
  CHECK(ample.at("caches").at("server").at("qp").at("misses") == 0);
  CHECK(small.at("caches").at("server").at("qp").at("causes").at("capacity") > 3000 / 2);
  CHECK(small.at("utilization").at("server_bus") > ample.at("utilization").at("server_bus"));
}

TEST_CASE("a point of a curve is within 10% of a run with a fully associative cache of that size") {
  const auto [side, cache, key, entries] = GENERATE(
      table<std::string, std::string, std::string, int>({{"server", "mtt", "tpt.mtt_cache", 64},
                                                         {"server", "mtt", "tpt.mtt_cache", 2048},
                                                         {"client", "mpt", "tpt.mpt_cache", 2},
                                                         {"client", "mpt", "tpt.mpt_cache", 64},
                                                         {"server", "qp", "adapter.context_cache", 2}}));
  CAPTURE(side, cache, entries);
  const std::string options = "--mode fmr_pool --clients 4 --ios 2000 --set workload.footprint=4MiB";
  const nlohmann::json curve = curve_of(json_printed(Scratch(), "hcasim caches " + options), side, cache);
  const nlohmann::json real =
      result_of(fmt::format("{0} --set {1}.entries={2} --set {1}.ways=1024", options, key, entries));
  const double expected = real.at("caches").at(side).at(cache).at("misses_per_io");
  CHECK(expected > 0);
  CHECK(misses_at(curve, entries) == Approx(expected).epsilon(0.1));
}

TEST_CASE("the knee is where the working set fits, and is shown with the configured size") {
  const Scratch scratch;
  // The server goes round 3 MiB, which is 768 MTT entries.
  const std::string command = "hcasim caches --mode fmr_pool --ios 2000 --set workload.footprint=3MiB";
  const nlohmann::json curve = curve_of(json_printed(scratch, command), "server", "mtt");
  CHECK(curve.at("knee_entries") == 1024);
  CHECK(curve.at("configured_entries") == 2048);
  CHECK_THAT(words_printed(scratch, command + " --report r.html"),
             ContainsSubstring("The server MTT cache misses") && ContainsSubstring("times with 1024,"));
  CHECK(scratch.read("r.html").find("As configured") != std::string::npos);
  CHECK_THAT(scratch.run("hcasim caches").err, ContainsSubstring("caches needs --mode"));
}

TEST_CASE("a sweep has columns for the causes of misses and for utilization") {
  const Scratch scratch;
  words_printed(scratch, "hcasim sweep --modes fmr --vary workload.depth=1,2 --ios 50 --out out");
  CHECK_THAT(scratch.read("out/results.csv"),
             ContainsSubstring("caches.server.qp.causes.cold") && ContainsSubstring("utilization.link"));
}

}  // namespace hcasim::test
