// The bandwidth tests of perftest: a window of messages on one QP, each with its own doorbell and completion.

#include <algorithm>

#include "testbench/experiments/bench_pair.hpp"
#include "testbench/experiments/families.hpp"
#include "testbench/experiments/tally.hpp"

namespace hcasim {
namespace {

constexpr std::uint32_t default_window = 64;

template <WqeOpcode Operation, bool BothWays = false>
Observation stream_messages(const Trial& trial) {
  const std::uint32_t window = trial.depth != 0 ? trial.depth : default_window;
  // Both counts are even, as the two directions of a two-way test complete in pairs.
  const std::uint64_t warmup = 2 * std::clamp<std::uint64_t>(256 * kib / trial.size, 2, default_window);
  CompletionTally tally(warmup, 4 * warmup + 16);
  const auto send = [&](const BenchEnd& own, const BenchEnd& peer) {
    for (std::uint32_t in_flight = 0; !tally.finished();) {
      own.host.platform.settle();
      if (in_flight == window) own.await_completion(*own.send_cq);
      if (in_flight == window || BenchEnd::try_completion(*own.send_cq)) {
        tally.add(own.host.platform.now());
        --in_flight;
      }
      own.post(Operation, own.chunk(0, trial.size), peer.chunk(0, trial.size));
      ++in_flight;
    }
  };
  BenchPair::run(trial.config, false, [&](BenchPair& pair) {
    const std::uint32_t receives = window + default_window;
    const BenchConnection& ends = pair.connect(trial.size, receives);
    const BenchEnd& server = *ends.server;
    if (Operation == WqeOpcode::send) {
      pair.server().node.call([&] {
        for (std::uint32_t i = 0; i < receives; ++i) server.post_receive(server.chunk(0, trial.size));
      });
      pair.server().node.start("receiver", [&] {
        for (;;) {
          server.await_completion(*server.receive_cq);
          server.post_receive(server.chunk(0, trial.size));
        }
      });
    }
    if (BothWays) pair.server().node.start("sender", [&] { send(server, *ends.client); });
    pair.client().node.call([&] { send(*ends.client, server); });
  });
  return {{tally.rate(trial.size)}};
}

}  // namespace

std::vector<Experiment> bandwidth_experiments() {
  constexpr ExperimentKind kind = ExperimentKind::bandwidth;
  const std::vector<std::uint64_t> sizes{64 * kib, 256, kib, 4 * kib, mib};
  return {
      {"write_bw", kind, stream_messages<WqeOpcode::rdma_write>, sizes},
      {"send_bw", kind, stream_messages<WqeOpcode::send>, sizes},
      {"read_bw", kind, stream_messages<WqeOpcode::rdma_read>, sizes},
      {"write_bibw", kind, stream_messages<WqeOpcode::rdma_write, true>, sizes},
  };
}

}  // namespace hcasim
