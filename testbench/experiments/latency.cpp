// The latency tests of perftest and the OSU benchmarks: one message at a time, in buffers registered
// beforehand.

#include "testbench/experiments/bench_params.hpp"
#include "testbench/experiments/families.hpp"
#include "testbench/experiments/samples.hpp"
#include "testbench/experiments/traffic.hpp"

namespace hcasim {
namespace {

/// One side of a latency test. It sends from the first half of its buffer and receives into the second.
class Player {
 public:
  Player(const BenchEnd& own, const BenchEnd& peer, std::uint64_t size, bool is_inline)
      : own_(own),
        peer_(peer),
        platform_(own.host.platform),
        size_(size),
        half_(own.region.length() / 2),
        inline_data_(is_inline ? size : 0) {}

  void write() {
    platform_.store(own_.bus_address(size_ - 1), std::array{std::byte{++sent_}});
    post(WqeOpcode::rdma_write, peer_.chunk(half_, size_));
    reap();
  }
  /// Polls the last byte of the buffer, in which each message has its number.
  void await_write() {
    const BusAddress last = own_.bus_address(half_ + size_ - 1);
    const std::byte wanted{++received_};
    platform_.settle();
    for (std::byte seen{}; platform_.load(last, {&seen, 1}), seen != wanted;)
      platform_.spin_on({last, 1}, "an RDMA write");
    platform_.spend(own_.host.driver.costs().poll);
  }

  void post_receives(std::uint32_t count) const {
    for (std::uint32_t i = 0; i < count; ++i) own_.post_receive(own_.chunk(half_, size_));
  }
  /// The next receive is posted while the message is on its way.
  void send() {
    post(WqeOpcode::send, {});
    post_receives(1);
    reap();
  }
  void await_send() { own_.await_completion(*own_.receive_cq); }

  void read() {
    post_read();
    own_.await_completion(*own_.send_cq);
  }
  /// As a process does it: sleeps in a system call until the event, and then polls.
  void read_by_event() {
    Cq& cq = *own_.send_cq;
    cq.on_event([this, thread = platform_.this_thread()](EventType /*event*/) { platform_.wake(thread); });
    post_read();
    cq.arm();
    platform_.sleep("a completion event");
    own_.host.driver.charge_system_call();
    own_.await_completion(cq);
  }

 private:
  void post(WqeOpcode opcode, const Chunk& remote) {
    if (inline_data_.empty()) return own_.post(opcode, own_.chunk(0, size_), remote);
    platform_.load(own_.bus_address(0), inline_data_);
    own_.post({.opcode = opcode, .inline_data = inline_data_, .key = remote.key, .address = remote.iova});
  }

  void post_read() const { own_.post(WqeOpcode::rdma_read, own_.chunk(half_, size_), peer_.chunk(0, size_)); }
  void reap() const {
    while (BenchEnd::try_completion(*own_.send_cq)) {
    }
  }

  const BenchEnd& own_;
  const BenchEnd& peer_;
  Platform& platform_;
  std::uint64_t size_;
  std::uint64_t half_;
  std::vector<std::byte> inline_data_;  ///< Empty unless messages are copied into their WQEs.
  std::uint8_t sent_ = 0;
  std::uint8_t received_ = 0;
};

using Move = void (Player::*)();

/// With `await` it is a ping-pong, of which half a round counts.
Observation play(const Trial& trial, Move act, Move await = nullptr) {
  constexpr std::uint32_t queue_depth = 16;
  TimeSamples samples(trial);
  Config config = trial.config;
  // A small message waits for a packet of the traffic beside it, and not for a whole burst.
  if (trial.depth != 0 && !config.setting("sim.burst").chosen_by_user)
    config.set("sim.burst", config.text("link.mtu"), {});
  const bool is_inline = trial.size <= read_params(config, read_bench_params).max_inline;
  BenchPair::run(config, act == &Player::write, [&](BenchPair& pair) {
    const BenchConnection& ends = pair.connect(2 * ceil_div(trial.size, page_size) * page_size, queue_depth,
                                               is_inline ? static_cast<std::uint32_t>(trial.size) : 0);
    SideTraffic traffic(pair, trial);
    Player client(*ends.client, *ends.server, trial.size, is_inline);
    Player server(*ends.server, *ends.client, trial.size, is_inline);
    if (await != nullptr) {
      // An adapter can prefetch only the receives that are posted ahead.
      const auto ahead =
          std::min(static_cast<std::uint32_t>(config.number("adapter.wqe_prefetch")), queue_depth / 2);
      pair.server().node.call([&] { server.post_receives(ahead + 1); });
      if (ahead != 0) pair.client().node.call([&] { client.post_receives(ahead); });
      pair.server().node.start("echo", [&] {
        for (;;) {
          (server.*await)();
          (server.*act)();
        }
      });
    }
    pair.client().node.call([&] {
      const Platform& platform = pair.client().platform;
      traffic.start();
      while (!samples.enough()) {
        const Time began = platform.now();
        (client.*act)();
        if (await != nullptr) (client.*await)();
        samples.add((platform.now() - began) / (await != nullptr ? 2 : 1));
      }
    });
  });
  return samples.observation();
}

}  // namespace

std::vector<Experiment> latency_experiments() {
  constexpr ExperimentKind kind = ExperimentKind::latency;
  const std::vector<std::uint64_t> sizes{4, 256, kib, 4 * kib, 64 * kib};
  return {
      {"write_lat", kind,
       [](const Trial& trial) { return play(trial, &Player::write, &Player::await_write); }, sizes},
      {"send_lat", kind, [](const Trial& trial) { return play(trial, &Player::send, &Player::await_send); },
       sizes},
      {"read_lat", kind, [](const Trial& trial) { return play(trial, &Player::read); }, sizes},
      {"read_lat_event", kind, [](const Trial& trial) { return play(trial, &Player::read_by_event); }, sizes},
  };
}

}  // namespace hcasim
