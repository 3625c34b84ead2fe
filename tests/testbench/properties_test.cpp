#include <fmt/core.h>

#include <numeric>
#include <regex>
#include <set>

#include "base/params/config_file.hpp"
#include "base/text.hpp"
#include "testbench/protocol/run_params.hpp"
#include "testbench/runner/server_config.hpp"
#include "tests/testbench/runs.hpp"

namespace hcasim::test {
namespace {

std::uint64_t property_cases() {
  const char* asked = std::getenv("HCASIM_PROPERTY_CASES");
  return asked != nullptr ? parse_count(asked, {"HCASIM_PROPERTY_CASES"}) : 150;
}

std::string pick(Random& random, const std::vector<std::string>& choices) {
  return choices[random.below(choices.size())];
}

enum class Refusal : std::uint8_t { fails, allowed };

/// Returns nothing if the run was not simulated.
std::optional<RunResult> check_invariants(const std::string& adapter, const std::string& workload,
                                          const std::string& mode, const std::vector<std::string>& overrides,
                                          bool verify = true, Refusal refusal = Refusal::fails) {
  INFO("hcasim run " << workload << " --config " << adapter << " --mode " << mode
                     << (verify ? " --verify" : "") << " --set " << join(overrides, " --set "));
  const Config config = config_of(adapter, overrides, workload);
  RunResult result;
  try {
    result = run_job({.config = config, .mode = mode, .verify = verify});
  } catch (const std::exception& error) {
    const bool refused = dynamic_cast<const InputError*>(&error) != nullptr ||
                         std::string_view(error.what()).ends_with(run_too_long) ||
                         std::string_view(error.what()).find("has made no progress") != std::string::npos;
    if (refusal == Refusal::fails || !refused) FAIL_CHECK(error.what());
    return std::nullopt;
  }
  CHECK(result.ios == static_cast<std::uint64_t>(config.number("workload.ios")));
  CHECK(result.failed_ios == 0);
  for (const NodeResult& node : result.nodes) CHECK(node.counter(Counter::iommu_faults) == 0);
  CHECK(result.safety.violations + result.safety.wrong_page_accesses +
            result.verify.value_or(VerifyResult{}).wrong_bytes ==
        0);
  CHECK(*std::min_element(result.breakdown_us.begin(), result.breakdown_us.end()) >= 0);
  // Little's law ties the phases to the clock: in a closed loop, from one to `depth` I/Os were in flight.
  const double phases_us = std::accumulate(result.breakdown_us.begin(), result.breakdown_us.end(), 0.0) *
                           static_cast<double>(result.ios);
  const double clients = config.number("workload.clients");
  if (read_params(config, read_run_params).replay.pace == Pace::max &&
      config.number("workload.warmup") == 0) {
    CHECK(phases_us <= 1.000001e6 * result.sim_seconds * config.number("workload.depth") * clients);
    if (config.number("workload.remap_share") == 0)
      CHECK(phases_us >= 0.999999e6 * result.sim_seconds - 1e-5);
  }
  CHECK(result.latency_us.mean <= result.latency_us.max * 1.000001);
  for (const auto& [resource, share] : result.utilization) {
    INFO(resource);
    CHECK(share <= 1.000001);
  }
  const double directions =
      config.number("workload.read_share") == 0 || config.number("workload.read_share") == 1 ? 1 : 2;
  const auto check_rate = [&](double mb_s, const Config& node) {
    const double bus_directions = read_params(node, read_bus_params).kind == BusKind::pcix ? 1 : directions;
    CHECK(mb_s * 1e6 <= directions * node.number("link.rate"));
    CHECK(mb_s * 1e6 <= bus_directions * node.number("bus.lanes") * node.number("bus.lane_rate"));
  };
  check_rate(result.throughput_mb_s, server_config_of(config));
  for (const NodeResult& node : result.nodes) {
    if (!node.is_server()) check_rate(node.throughput_mb_s, config);
  }
  CHECK(result.nodes.back().bytes == result.bytes);
  return result;
}

/// Finds the most keys that the server used between two uses of one key of the client. The simulation is in
/// another process, so that number goes into a file.
class KeyReturns final : public Recorder, AdapterListener {
 public:
  static constexpr const char* file = "keys-between";

  explicit KeyReturns(const Scratch& scratch) : scratch_(scratch) {}

  void attach(std::string_view node, Probe& probe, Time /*start*/) override {
    if (node != "server") probe.set_adapter_listener(*this);
  }
  void finish(Time /*end*/) override { scratch_.write(file, std::to_string(most_between_)); }

 private:
  void on_payload(const Touch& touch) override {
    if (!touch.remote) return;
    const auto last_use = std::find(keys_.rbegin(), keys_.rend(), touch.key);
    if (last_use != keys_.rend()) most_between_ = std::max(most_between_, last_use - keys_.rbegin());
    if (keys_.empty() || keys_.back() != touch.key) keys_.push_back(touch.key);
  }

  const Scratch& scratch_;
  std::vector<Key> keys_;
  std::ptrdiff_t most_between_ = 0;
};

}  // namespace

TEST_CASE("random configs, workloads and modes keep the invariants") {
  for (std::uint64_t seed = 0; seed < property_cases(); ++seed) {
    Random random(seed, "properties");
    const std::string adapter = pick(random, shipped_config_names(ConfigKind::adapter));
    const std::string workload = pick(random, shipped_config_names(ConfigKind::workload));
    std::vector<std::string> overrides{"workload.ios=40", "workload.footprint=8MiB",
                                       fmt::format("workload.seed={}", seed)};
    for (const char* choices : {"workload.size=1B|4097B|loguniform:1B:300KiB|uniform:4KiB:64KiB",
                                "workload.depth=1|3|100",
                                "workload.warmup=1|7|150",
                                "workload.clients=2|5",
                                "server.srq=1|8|500",
                                "server.config=tavor|sinai|connectx5|chelsio_t3",
                                "switch.buffer=0|1MiB",
                                "workload.read_share=0|0.5|1",
                                "workload.reuse=0|1",
                                "workload.remap_share=0.3|1",
                                "workload.buffer_offset=1B|4095B",
                                "workload.layout=contiguous",
                                "workload.connections=2|5",
                                "protocol.slots=1|2|7",
                                "protocol.max_chunks=1|2",
                                "protocol.max_transfer=5000B|64KiB",
                                "protocol.inline_limit=0|20KiB",
                                "protocol.completion=poll|interrupt",
                                "server.threads=1|30",
                                "server.mode=same|bounce|mw",
                                "host.cores=1|8",
                                "tpt.*_cache.entries=1|3|100000",
                                "tpt.*_cache.ways=1|64",
                                "tpt.*_cache.replacement=fifo|random",
                                "tpt.mtt_cache.line=1|64",
                                "tpt.sync_stall=0|20us",
                                "firmware.*.base=0|200us",
                                "firmware.*.tail=exponential:20us",
                                "firmware.processors=2|4",
                                "firmware.max_commands=1|2",
                                "bind.flush_scope=key|adapter",
                                "bind.implicit_fence=none|all",
                                "link.rate=1Gbit/s|64Gbit/s",
                                "link.mtu=256B|2KiB",
                                "link.latency=0|100us",
                                "bus.lanes=1|16",
                                "sim.burst=1KiB|1MiB",
                                "fmr_pool.size=1|4",
                                "fmr_pool.watermark=1",
                                "fmr.max_remaps=1|32767",
                                "mw.count=1|3",
                                "mw.allocate_per_io=true",
                                "frwr.remote_invalidate=true",
                                "frwr.wait_invalidate=true",
                                "pin_cache.coherence=hooks|remap|reserve",
                                "pin_cache.max_regions=1|3",
                                "os.huge_pages=true",
                                "os.fragmentation=0|0.5",
                                "driver.poll_commands=true",
                                "iommu.mode=strict|deferred",
                                "iommu.batch=1|7",
                                "adapter.engines=0|1|8",
                                "adapter.wqe_prefetch=0|1|64",
                                "adapter.doorbell_wqe=0|1008B",
                                "adapter.transport=iwarp",
                                "adapter.context_cache.entries=1|4",
                                "tpt.*_cache.outstanding=1|3",
                                "tpt.hw2sw_wipes=true",
                                "fast_register.inline_pages=0|64",
                                "fast_register.invalidate_fence=none|all",
                                "driver.rdma_reads=1|16",
                                "driver.mtt_writes=direct"}) {
      const std::vector<std::string> parts = split(choices, '=');
      if (random.chance(0.25)) overrides.push_back(parts[0] + "=" + pick(random, split(parts[1], '|')));
    }
    const bool small_pool = std::any_of(overrides.begin(), overrides.end(), [](const std::string& set) {
      return set.starts_with("fmr_pool.size");
    });
    if (small_pool) overrides.emplace_back("fmr_pool.watermark=1");
    check_invariants(adapter, workload, pick(random, modes_for(config_of(adapter, overrides, workload))),
                     overrides);
  }
}

TEST_CASE("parameters at their limits are refused as input, or keep the invariants") {
  // These set the length of a run, or switch on a fault.
  const std::regex left_alone(
      R"(workload\.(ios|warmup|footprint|clients)|protocol\.max_transfer|bounce\..*|bug\..*|tpt\.broken_sync|pin_cache\.coherence|firmware\.(?!SYNC_TPT|WRITE_MTT|HW2SW_MPT)[A-Z2].*)");
  std::vector<std::string> extremes;
  for (const ParamSpec& spec : parameter_schema()->specs()) {
    if (std::regex_match(spec.name, left_alone)) continue;
    for (const std::string& choice : spec.choices) extremes.push_back(spec.name + "=" + choice);
    if (!spec.dimension) continue;
    for (const double limit : {spec.min, spec.max})
      extremes.push_back(spec.name + "=" + format_quantity({limit}, *spec.dimension));
  }

  std::uint64_t simulated = 0;
  for (std::uint64_t seed = 0; seed < property_cases(); ++seed) {
    Random random(seed, "limits");
    const std::string adapter = pick(random, shipped_config_names(ConfigKind::adapter));
    const std::string workload = pick(random, shipped_config_names(ConfigKind::workload));
    std::vector<std::string> overrides{"workload.ios=10", "workload.footprint=4MiB"};
    for (int i = 0; i < 4; ++i) overrides.push_back(pick(random, extremes));
    std::string mode;
    try {
      mode = pick(random, modes_for(config_of(adapter, overrides, workload)));
    } catch (const InputError&) {
      continue;
    }
    simulated += check_invariants(adapter, workload, mode, overrides, true, Refusal::allowed) ? 1 : 0;
  }
  CHECK(simulated > property_cases() * 3 / 4);
}

TEST_CASE("with every cost at zero, each mode still ends") {
  const std::string workload = GENERATE("nfs", "dat");
  const Config config = config_of("arbel", {}, workload);
  std::vector<std::string> overrides{"workload.ios=30", "workload.footprint=8MiB"};
  for (const ParamSpec& spec : config.schema().specs()) {
    if (spec.dimension == Dimension::time) overrides.push_back(spec.name + "=0");
  }
  for (const std::string& mode : modes_for(config)) check_invariants("arbel", workload, mode, overrides);
}

TEST_CASE("with full tables each mode waits or falls back, and counts it") {
  const std::string adapter = GENERATE("tavor", "arbel");
  const std::string full = GENERATE("tpt.mpt_entries=32", "tpt.mtt_segments=64");
  // These take no entry for an I/O, and a window has no MTT entries of its own.
  std::set<std::string> unaffected{"all_physical", "bounce"};
  if (full.starts_with("tpt.mtt")) unaffected.insert({"mw", "mw_async", "mw_prebound"});
  const std::vector<std::string> roomy{"workload.ios=100", "workload.depth=64", "protocol.slots=64"};
  std::vector<std::string> crowded = roomy;
  crowded.push_back(full);
  const auto shortages = [](const RunResult& result) {
    return result.counter(Counter::resource_waits) + result.counter(Counter::fallbacks);
  };
  for (const std::string& mode : modes_for(config_of(adapter))) {
    const RunResult result = check_invariants(adapter, "nfs", mode, crowded).value();
    INFO(adapter << " " << full << " " << mode);
    CHECK((shortages(result) > shortages(run_mode(mode, roomy, adapter))) == !unaffected.contains(mode));
  }
}

TEST_CASE("what is booked beyond the end of a run does not count as busy") {
  check_invariants("sinai", "srp", "mw_async", {"workload.ios=10", "bind.dma_flush=1s"});
  check_invariants("tavor", "srp", "frwr",
                   {"workload.ios=10", "workload.footprint=4MiB", "driver.post_send=1s"});
}

TEST_CASE("page faults are served even if their handler is slower than the retries") {
  check_invariants("sinai", "mpi", "odp", {"workload.ios=10", "workload.footprint=4MiB", "driver.poll=5ms"});
}

TEST_CASE("keys wrap without harm") {
  // Sinai's keys come round after 256 maps, and a table of 2^23 entries leaves the others 512.
  const std::vector<std::string> overrides{
      "workload.ios=1100", "workload.size=1KiB",     "workload.depth=1",     "protocol.slots=1",
      "fmr_pool.size=1",   "fmr_pool.watermark=1",   "fmr.max_remaps=32767", "fmr.count=1",
      "mw.count=1",        "tpt.mpt_entries=8388608"};
  for (const std::string mode : {"fmr", "fmr_pool", "frwr", "mw", "reg_direct"}) {
    // On Sinai, a region that is registered anew always has the same key.
    const std::string adapter = mode == "reg_direct" ? "arbel" : "sinai";
    check_invariants(adapter, "nfs", mode, overrides);
    const Scratch scratch;
    run_job({.config = config_of(adapter, overrides), .mode = mode, .make_recorder = [&] {
               return std::make_unique<KeyReturns>(scratch);
             }});
    INFO(mode << " came back to a key after this many others: " << scratch.read(KeyReturns::file));
    CHECK(std::stoi(scratch.read(KeyReturns::file)) >= 255);
  }
}

TEST_CASE("an I/O of 1 GiB ends") {
  check_invariants("arbel", "srp", "fmr", {"workload.ios=1", "workload.size=1GiB"}, false);
  check_invariants("arbel", "dat", "reg_mr",
                   {"workload.ios=1", "workload.size=1GiB", "protocol.max_transfer=1GiB", "sim.burst=1MiB"},
                   false);
}

}  // namespace hcasim::test
