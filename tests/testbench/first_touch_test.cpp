#include <fmt/core.h>

#include "tests/testbench/replays.hpp"

namespace hcasim::test {
namespace {

constexpr int rounds = 10;

/// malloc, a millisecond of compute, one transfer and free.
std::string allocating_loop(const std::string& transfer, const std::string& size = "1MiB") {
  std::string events;
  for (int round = 0; round < rounds; ++round) {
    events +=
        fmt::format("+10ms a map {0} address={1}\n+1ms a {2} {0} address={1}\n+0 a unmap {0} address={1}\n",
                    size, "0x7f0000000000", transfer);
  }
  return events;
}

/// How many faults' time an I/O's latency holds: what it gains when each takes 1 us longer.
double faults_in_latency(const std::string& events, const std::string& mode,
                         std::vector<std::string> settings, const std::string& workload = "dat") {
  const auto latency_with = [&](const std::string& cost) {
    settings.insert(settings.end(), {"os.page_fault=" + cost, "os.huge_fault=" + cost});
    return replay_events(events, mode, settings, workload).latency_us.mean;
  };
  const double before = latency_with("1us");
  return latency_with("2us") - before;
}

bool is_about(double found, double expected) { return std::abs(found - expected) <= 0.01 + 0.02 * expected; }

}  // namespace

TEST_CASE("a send pays for no page fault, since the program wrote its buffer first") {
  const std::string pace = GENERATE("dependent", "recorded", "max");
  for (const char* mode : {"reg_mr", "pin_cache", "bounce", "mw_prebound", "odp"}) {
    CAPTURE(pace, mode);
    CHECK(is_about(faults_in_latency(allocating_loop("write"), mode, {"workload.pace=" + pace}), 0));
  }
}

TEST_CASE("a receive into fresh pages pays for their faults when its mode touches them") {
  const auto faults = [](const std::string& size, const std::string& mode, const std::string& setting) {
    const double found =
        faults_in_latency(allocating_loop("read", size), mode, {setting, "protocol.slots=1"});
    UNSCOPED_INFO(size << " under " << mode << " with " << setting << ": " << found);
    return found;
  };
  for (const char* mode : {"reg_mr", "pin_cache", "bounce", "mw_prebound"})
    CHECK(is_about(faults("1MiB", mode, "os.huge_pages=false"), 256));
  CHECK(is_about(faults("4MiB", "reg_mr", "os.huge_pages=true"), 2));
  CHECK(is_about(faults("1KiB", "reg_mr", "protocol.inline_limit=2KiB"), 1));
  // Only the first round pins anything.
  CHECK(is_about(faults("1MiB", "pin_cache", "pin_cache.coherence=none"), 256.0 / rounds));
}

TEST_CASE("the peer receives what the program sends, and so pays for its own faults") {
  CHECK(is_about(faults_in_latency(allocating_loop("write"), "reg_mr", {}, "mpi"), 256));
}

TEST_CASE("faults that a mode takes early are not charged again in the program's compute time") {
  const auto run_time_us = [](const std::string& coherence, const std::string& fault) {
    const std::vector<std::string> settings{"pin_cache.coherence=" + coherence, "os.page_fault=" + fault};
    return 1e6 * replay_events(allocating_loop("write"), "pin_cache", settings, "dat").sim_seconds;
  };
  // Each round's faults are paid for by what the round before saved, which leaves those of one round.
  CHECK(is_about(run_time_us("remap", "2us") - run_time_us("remap", "1us"), 256));
}

TEST_CASE("a cache that ignores changes is no slower than one that repairs them") {
  const std::string pace = GENERATE("dependent", "max");
  const std::string transfer = GENERATE("write", "read");
  const auto run_time = [&](const std::string& coherence) {
    return replay_events(allocating_loop(transfer), "pin_cache",
                         {"pin_cache.coherence=" + coherence, "workload.pace=" + pace})
        .sim_seconds;
  };
  CAPTURE(pace, transfer);
  CHECK(run_time("none") < run_time("remap"));
}

}  // namespace hcasim::test
