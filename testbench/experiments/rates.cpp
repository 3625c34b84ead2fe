// How many RDMAs a second one node serves, against the number of its QPs and the memory that they reach.
#include "testbench/experiments/families.hpp"
#include "testbench/experiments/rate_rig.hpp"
#include "testbench/protocol/run_params.hpp"

namespace hcasim {
namespace {

/// Part number `part` of a total that is shared out evenly. No part is empty.
std::uint32_t even_part(std::uint32_t total, std::uint32_t parts, std::uint32_t part) {
  return std::max(1U, total / parts + (part < total % parts ? 1 : 0));
}

/// For the director.
class RateExperiment {
 public:
  RateExperiment(Cluster& nodes, const Trial& trial, const BenchParams& params)
      : trial_(trial), params_(params), server_(nodes.server()) {
    constexpr std::uint64_t bytes_in_flight = 4 * mib;
    const auto enough =
        static_cast<std::uint32_t>(std::clamp<std::uint64_t>(bytes_in_flight / trial.size, 8, 256));
    in_flight_ = std::max(trial.depth != 0 ? trial.depth : enough, params.peers);
    server_.call([&] {
      target_ = std::make_unique<RateTarget>(hosts_.emplace_back(server_, trial.config), params, trial.size);
    });
    for (std::uint32_t peer = 0; peer < params.peers; ++peer)
      add_peer(params.loopback ? server_ : nodes.node(peer), peer);
    for (RateIssuer& issuer : issuers_) connect(issuer);
  }

  /// Returns the rate in MB/s.
  double run(WqeOpcode operation) {
    constexpr std::uint64_t bytes_to_measure = 256 * mib;
    const std::uint64_t measured = std::max<std::uint64_t>(
        8ULL * in_flight_, std::min<std::uint64_t>(bytes_to_measure / trial_.size, 20'000));
    CompletionTally& tally = tally_.emplace(warmup(), trial_.rdmas.value_or(measured));
    server_.call([&] { target_->start_neighbour(params_.neighbour); });
    std::vector<std::shared_ptr<Task>> threads;
    threads.reserve(issuers_.size());
    for (RateIssuer& issuer : issuers_)
      threads.push_back(
          issuer.node().start("issuer", [&, operation] { issuer.run(operation, *target_, tally); }));
    for (const std::shared_ptr<Task>& thread : threads) thread->join();
    return tally.rate(trial_.size);
  }

 private:
  /// With enough threads that its CPUs are not the limit.
  void add_peer(Node& node, std::uint32_t peer) {
    constexpr std::uint32_t most_threads = 8;
    const std::uint32_t qps = even_part(params_.qps, params_.peers, peer);
    const std::uint32_t window = even_part(in_flight_, params_.peers, peer);
    const auto cores = static_cast<std::uint32_t>(trial_.config.number("host.cores"));
    const std::uint32_t threads = std::min({most_threads, cores, qps, window});
    const std::uint64_t seed = read_params(trial_.config, read_seed);
    node.call([&] {
      BenchHost& host = params_.loopback ? hosts_.front() : hosts_.emplace_back(node, trial_.config);
      for (std::uint32_t thread = 0; thread < threads; ++thread) {
        issuers_.emplace_back(host, trial_.size, even_part(window, threads, thread),
                              even_part(qps, threads, thread),
                              seed_for(seed, static_cast<std::uint32_t>(issuers_.size())));
      }
    });
  }

  void connect(RateIssuer& issuer) {
    std::vector<Qpn> accepted;
    server_.call([&] {
      for (const std::unique_ptr<Qp>& qp : issuer.qps())
        accepted.push_back(target_->accept(issuer.node().lid, qp->number()));
    });
    issuer.node().call([&] { issuer.connect(accepted, server_.lid); });
  }

  /// Enough RDMAs to fill the pipe, and to bring into each cache what it can hold.
  std::uint64_t warmup() const {
    constexpr std::uint64_t uses_of_each_line = 4;
    const auto number = [&](std::string_view name) {
      return static_cast<std::uint64_t>(trial_.config.number(name));
    };
    const std::uint64_t pages = std::min(target_->pages(), number("tpt.mtt_cache.entries"));
    const std::uint64_t pages_each =
        std::max(number("tpt.mtt_cache.line"), trial_.size / target_->page_bytes());
    return 2ULL * in_flight_ + uses_of_each_line * (params_.qps + params_.regions + pages / pages_each);
  }

  const Trial& trial_;
  const BenchParams params_;
  Node& server_;
  std::uint32_t in_flight_ = 0;
  std::deque<BenchHost> hosts_;  ///< The server's, and then each peer's.
  std::unique_ptr<RateTarget> target_;
  std::deque<RateIssuer> issuers_;
  std::optional<CompletionTally> tally_;
};

template <WqeOpcode Operation>
Observation serve_peers(const Trial& trial) {
  const BenchParams params = read_params(trial.config, read_bench_params);
  Cluster& nodes = make_bench_nodes(trial.config, false, params.peers);
  static RateExperiment* experiment = nullptr;  // Never destroyed, as the nodes are not.
  double rate = 0;
  nodes.run([&] {
    experiment = new RateExperiment(nodes, trial, params);
    rate = experiment->run(Operation);
  });
  return {{rate}};
}

}  // namespace

std::vector<Experiment> rate_experiments() {
  const auto rate = [](std::string_view name, Observation (*run)(const Trial&),
                       std::vector<FurtherSetup> setups) {
    return Experiment{.name = name,
                      .kind = ExperimentKind::bandwidth,
                      .run = run,
                      .sizes = {64},
                      .counts_operations = true,
                      .further_setups = std::move(setups)};
  };
  // On the mthca cards the first two just fill a cache, so they show its size, and the third shows what a
  // miss costs. With one write in flight nothing hides an MPT miss.
  const FurtherSetup fills_mtt_cache{"bench.footprint=8MiB"};
  const FurtherSetup fills_mpt_cache{"bench.regions=256", 1};
  const FurtherSetup misses_both{"bench.footprint=64MiB bench.regions=1024"};
  return {rate("read_rate", serve_peers<WqeOpcode::rdma_read>, {fills_mtt_cache, misses_both}),
          rate("write_rate", serve_peers<WqeOpcode::rdma_write>, {fills_mpt_cache})};
}

}  // namespace hcasim
