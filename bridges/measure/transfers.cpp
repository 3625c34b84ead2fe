// Latency, bandwidth and rates, between buffers that are registered beforehand. No data is inline.
#include <algorithm>
#include <random>

#include "bridges/measure/experiment.hpp"

namespace hcasim::measure {
namespace {

constexpr std::uint32_t window = 64;

std::vector<std::string> settings_of(const Connection& connection) {
  const PortAddress& path = connection.near.path();
  return {"link.mtu=" + size_text(128U << path.mtu), "driver.rdma_reads=" + std::to_string(path.reads),
          "bench.inline=0B"};
}

/// Half a round counts.
template <Answer Reply>
Samples ping_pong(const Device& device, FarEnd& far, const Trial& trial) {
  const EndPlan plan{.message = trial.size, .answer = Reply};
  Connection connection(device, far, plan, plan);
  End& near = connection.near;
  const auto round = [&] {
    if (Reply == Answer::write_back) {
      near.post_numbered_write();
    } else {
      near.post(IBV_WR_SEND);
    }
    near.take_send_completions();
    spin_until([&] {
      far.let_answer();
      return Reply == Answer::write_back ? near.take_numbered_write() : near.take_receive();
    });
  };
  return {repeat([&] {
            const double time = time_of(round);
            if (Reply == Answer::send_back) near.post_receive();
            return time / 2;
          }),
          settings_of(connection)};
}

template <bool ByEvent>
Samples time_reads(const Device& device, FarEnd& far, const Trial& trial) {
  Connection connection(device, far, {.message = trial.size, .by_event = ByEvent}, {.message = trial.size});
  End& near = connection.near;
  const auto read = [&] {
    if (ByEvent) near.arm();
    near.post(IBV_WR_RDMA_READ);
    if (ByEvent) near.sleep_until_event();
    spin_until([&] { return near.take_send_completions() != 0; });
  };
  return {repeat([&] { return time_of(read); }), settings_of(connection)};
}

/// Keeps the window full, and returns the completions a microsecond in each of nine batches.
std::vector<double> stream(End& near, FarEnd& far, std::uint64_t warmup, std::uint64_t batch, auto post) {
  constexpr std::size_t batches = 9;
  std::uint32_t in_flight = 0;
  const auto complete = [&](std::uint64_t wanted) {
    std::uint64_t completed = 0;
    while (completed < wanted) {
      for (; in_flight < window; ++in_flight) post();
      spin_until([&] {
        const int taken = near.take_send_completions();
        in_flight -= taken;
        completed += taken;
        for (int i = 0; i <= taken; ++i) far.let_answer();
        return taken != 0;
      });
    }
    return completed;
  };
  complete(warmup);
  std::vector<double> rates;
  while (rates.size() < batches) {
    std::uint64_t completed = 0;
    const double time = time_of([&] { completed = complete(batch); });
    rates.push_back(static_cast<double>(completed) / time);
  }
  while (in_flight > 0) {
    spin_until([&] {
      far.let_answer();
      const int taken = near.take_send_completions();
      in_flight -= taken;
      return taken != 0;
    });
  }
  return rates;
}

template <ibv_wr_opcode Operation>
Samples measure_bandwidth(const Device& device, FarEnd& far, const Trial& trial) {
  const Answer answer = Operation == IBV_WR_SEND ? Answer::post_receive : Answer::nothing;
  Connection connection(device, far, {.message = trial.size, .send_depth = window},
                        {.message = trial.size, .answer = answer});
  const std::uint64_t batch = std::clamp<std::uint64_t>((2 << 20) / trial.size, 4, 4 * window);
  std::vector<double> rates =
      stream(connection.near, far, batch, batch, [&] { connection.near.post(Operation); });
  for (double& rate : rates) rate *= static_cast<double>(trial.size);
  return {rates, settings_of(connection), window};
}

/// Each RDMA takes a QP, and a place in the far end's memory, at random.
template <ibv_wr_opcode Operation>
Samples measure_rate(const Device& device, FarEnd& far, const Trial& trial) {
  constexpr std::uint64_t line_size = 64;
  constexpr std::uint64_t bytes_of_an_mtt_line = 32 << 10;
  const std::uint64_t stride = (trial.size + line_size - 1) / line_size * line_size;
  const std::uint64_t places = std::max<std::uint64_t>(trial.footprint / stride, 1);
  Connection connection(
      device, far, {.message = trial.size, .qps = trial.qps, .send_depth = window},
      {.message = trial.size, .footprint = trial.footprint, .qps = trial.qps, .send_depth = 1});
  // Enough to bring into each cache what it can hold.
  const std::uint64_t warmup =
      std::min<std::uint64_t>(2 * (window + trial.qps + trial.footprint / bytes_of_an_mtt_line), 1 << 20);
  const std::uint64_t batch = std::clamp<std::uint64_t>((2 << 20) / trial.size, 4, 512);
  std::mt19937_64 random;
  const auto post = [&] {
    const std::size_t qp = random() % trial.qps;
    connection.near.post(Operation, qp, random() % places * stride);
  };
  Samples samples{stream(connection.near, far, warmup, batch, post), settings_of(connection), window};
  // The model posts from as many threads as its host has cores.
  samples.settings.insert(samples.settings.end(), {"host.cores=1", "bench.qps=" + std::to_string(trial.qps),
                                                   "bench.footprint=" + size_text(trial.footprint)});
  return samples;
}

}  // namespace

std::vector<Experiment> transfer_experiments() {
  const std::vector<std::uint64_t> small{4, 256, 4 << 10, 64 << 10};
  const std::vector<std::uint64_t> large{1 << 10, 4 << 10, 64 << 10};
  return {
      {"write_lat",
       Kind::latency,
       ping_pong<Answer::write_back>,
       small,
       {"adapter.doorbell", "bus.read_latency"}},
      {"send_lat", Kind::latency, ping_pong<Answer::send_back>, small, {"adapter.completion"}},
      {"read_lat", Kind::latency, time_reads<false>, small, {"adapter.read_response"}},
      {"read_lat_event", Kind::latency, time_reads<true>, {4}, {"host.interrupt"}},
      {"write_bw", Kind::bandwidth, measure_bandwidth<IBV_WR_RDMA_WRITE>, large, {"bus.read_latency"}},
      {"send_bw", Kind::bandwidth, measure_bandwidth<IBV_WR_SEND>, large},
      {"read_bw", Kind::bandwidth, measure_bandwidth<IBV_WR_RDMA_READ>, large},
      {"read_rate", Kind::rate, measure_rate<IBV_WR_RDMA_READ>, {64}},
      {"write_rate", Kind::rate, measure_rate<IBV_WR_RDMA_WRITE>, {64}},
  };
}

}  // namespace hcasim::measure
