// MPI ranks that talk to each other, against closed forms.

#include <fmt/core.h>

#include "tests/testbench/replays.hpp"

namespace hcasim::test {
namespace {

/// `calls` gives a rank's lines, each without its process.
RunResult run_ranks(int ranks, const std::function<std::vector<std::string>(int)>& calls,
                    const std::string& mode = "pin_all", std::vector<std::string> overrides = {}) {
  std::string text = fmt::format("ranks {}\n", ranks);
  for (int rank = 0; rank < ranks; ++rank) {
    text += fmt::format("0 main wait process={}\n", rank);
    for (const std::string& call : calls(rank)) text += fmt::format("{} process={}\n", call, rank);
  }
  overrides.insert(overrides.begin(), "workload.footprint=8MiB");
  return replay_events(text, mode, overrides, "mpi", true);
}

std::string send_to(int peer, const std::string& size, const std::string& more = "") {
  return fmt::format("+0 main write {} peer={} {}", size, peer, more);
}

std::string receive_from(int peer, const std::string& size, const std::string& more = "") {
  return fmt::format("+0 main read {} peer={} {}", size, peer, more);
}

/// A token goes round all ranks that many times. For two ranks it is a ping-pong.
RunResult ring(int ranks, int laps, const std::string& size, const std::string& mode = "pin_all",
               const std::vector<std::string>& overrides = {}) {
  const auto calls = [&](int rank) {
    std::vector<std::string> lines;
    for (int lap = 0; lap < laps; ++lap) {
      lines.push_back(receive_from((rank + ranks - 1) % ranks, size));
      lines.insert(lines.end() - (rank == 0 ? 1 : 0), send_to((rank + 1) % ranks, size));
    }
    return lines;
  };
  return run_ranks(ranks, calls, mode, overrides);
}

/// A latency beside which all else is small.
const std::vector<std::string> slow_wire{"link.latency=10ms"};
constexpr double wire_seconds = 0.01;

}  // namespace

TEST_CASE("an eager message takes one crossing of the wire, and a rendezvous three") {
  const int ranks = GENERATE(2, 5);
  CHECK(ring(ranks, 4, "64B", "pin_all", slow_wire).sim_seconds ==
        Approx(ranks * 4 * wire_seconds).epsilon(0.01));
  // The last sender also waits for the acknowledgement of its data.
  CHECK(ring(ranks, 4, "16KiB", "pin_all", slow_wire).sim_seconds ==
        Approx((ranks * 4 * 3 + 1) * wire_seconds).epsilon(0.01));
}

TEST_CASE("a ping-pong of large messages runs at the rate of the link") {
  const RunResult result = ring(2, 4, "1MiB", "pin_all", {"link.rate=100MB/s"});
  CHECK(result.sim_seconds == Approx(8 * 1024 * (1024 + 30) / 100e6).epsilon(0.01));
  CHECK(result.ios == 16);
  CHECK(result.bytes == 16 * mib);
}

TEST_CASE("a barrier takes a crossing for each doubling of the ranks, and is no I/O") {
  const auto [ranks, doublings] = GENERATE(table<int, int>({{2, 1}, {3, 2}, {8, 3}, {9, 4}}));
  const RunResult result = run_ranks(
      ranks, [](int /*rank*/) { return std::vector<std::string>(3, "+0 main barrier"); }, "reg_mr",
      slow_wire);
  CHECK(result.sim_seconds == Approx(3 * doublings * wire_seconds).epsilon(0.01));
  CHECK(result.ios == 0);
  CHECK(result.ranks.at(1).collectives == 3);
}

TEST_CASE("a receive waits for its sender, and each rank's time is compute, waiting and registration") {
  const auto calls = [](int rank) {
    return std::vector{rank == 0 ? "+50ms main write 64KiB peer=1" : receive_from(0, "64KiB")};
  };
  const RunResult result = run_ranks(2, calls, "reg_mr");
  const RankResult& sender = result.ranks.at(0);
  const RankResult& receiver = result.ranks.at(1);
  CHECK(sender.compute_us == Approx(50'000));
  CHECK(receiver.compute_us == 0);
  CHECK(receiver.waiting_us > 50'000);
  for (const RankResult& rank : result.ranks) {
    double commands_us = 0;
    for (const auto& [name, command] : result.nodes.at(rank.rank).commands) commands_us += command.mean_us;
    CHECK(result.nodes.at(rank.rank).commands.size() == 3);
    CHECK(rank.registration_us == Approx(commands_us).epsilon(0.15));
    CHECK(rank.run_us == Approx(rank.compute_us + rank.waiting_us + rank.registration_us));
  }
  CHECK(std::max(sender.run_us, receiver.run_us) == Approx(result.sim_seconds * 1e6));
}

TEST_CASE("messages pair up by their match, and in order within one") {
  const auto calls = [](int rank) {
    if (rank == 1) return std::vector{receive_from(0, "8B", "match=2"), receive_from(0, "64MiB", "match=1")};
    return std::vector<std::string>{send_to(1, "64MiB", "match=1 async"), send_to(1, "8B", "match=2"),
                                    "+0 main wait"};
  };
  const RunResult result = run_ranks(2, calls, "reg_mr");
  CHECK(result.ios == 4);
  CHECK(result.verify->checked_bytes == 64 * mib + 8);
  CHECK(result.verify->wrong_bytes == 0);
}

TEST_CASE("eager sends never outrun the receiver's buffers") {
  const auto calls = [](int rank) {
    std::vector<std::string> lines(300, rank == 0 ? send_to(1, "1KiB") : receive_from(0, "1KiB"));
    if (rank == 1) lines.insert(lines.begin(), "+5ms main wait");
    return lines;
  };
  const RunResult result = run_ranks(2, calls, "bounce", {"protocol.slots=3"});
  CHECK(result.verify->checked_bytes == 300 * kib);
  CHECK(result.verify->wrong_bytes + result.counter(Counter::rnr_retries) == 0);
  CHECK(result.ranks.at(0).run_us < result.ranks.at(1).run_us);
}

TEST_CASE("a rank starts on time, however many events of another rank stand before its first") {
  const auto calls = [](int rank) {
    std::vector<std::string> lines(rank == 0 ? 40'000 : 0, "0 main wait");
    lines.insert(lines.begin(), rank == 0 ? "0 main read 8B peer=1" : "0 main write 8B peer=0");
    if (rank == 0) lines.insert(lines.begin(), "0 main write 8B peer=1");
    if (rank == 1) lines.emplace_back("0 main read 8B peer=0");
    return lines;
  };
  CHECK(run_ranks(2, calls, "pin_all", slow_wire).sim_seconds == Approx(wire_seconds).epsilon(0.01));
}

TEST_CASE("every byte between ranks arrives, in every mode, also between ranks of one node") {
  const std::string placement =
      GENERATE("workload.ranks_per_node=1", "workload.ranks_per_node=2", "workload.ranks_per_node=4");
  const auto calls = [](int rank) {
    return std::vector<std::string>{receive_from((rank + 3) % 4, "1500KiB", "async"),
                                    receive_from(rank, "20KiB", "async"),
                                    send_to((rank + 1) % 4, "1500KiB"),
                                    send_to(rank, "20KiB"),
                                    "+0 main wait",
                                    "+0 main allreduce 128KiB",
                                    "+0 main alltoall 100B"};
  };
  for (const std::string& mode : modes_for(config_of("tavor", {}, "mpi"))) {
    INFO(mode << " " << placement);
    const RunResult result =
        run_ranks(4, calls, mode, {placement, "workload.reuse=0", "workload.footprint=16MiB"});
    CHECK(result.ios == 16);
    CHECK(result.verify->checked_bytes == 4 * (1520 * kib + 6 * 32 * kib + 300));
    CHECK(result.verify->wrong_bytes + result.safety.wrong_page_accesses + result.safety.violations == 0);
  }
}

TEST_CASE("ranks of one node talk through their adapter, and not through the link") {
  const RunResult result = ring(2, 4, "64KiB", "pin_all", {"workload.ranks_per_node=2", slow_wire.front()});
  CHECK(result.nodes.size() == 1);
  CHECK(result.utilization.at("link") == 0);
  CHECK(result.sim_seconds < wire_seconds);
}

TEST_CASE("buffers that every rank has registered once beat registering each message") {
  CHECK(ring(2, 10, "64KiB", "pin_all").counter(Counter::registrations) == 0);
  CHECK(ring(2, 10, "64KiB", "reg_mr").counter(Counter::registrations) == 40);
}

TEST_CASE("ranks that wait for each other for ever are an error that names them") {
  const auto head_to_head = [](const std::string& size) {
    return run_ranks(
        2, [&](int rank) { return std::vector{send_to(1 - rank, size), receive_from(1 - rank, size)}; });
  };
  CHECK(head_to_head("1KiB").ios == 4);
  CHECK_THROWS_WITH(head_to_head("1MiB"), ContainsSubstring("rank 0 waits to send to rank 1") &&
                                              ContainsSubstring("rank 1 waits to send to rank 0"));
}

TEST_CASE("a trace that lacks a rank keeps the peer that is always ready, and says so") {
  const RunResult result =
      replay_events("0 main read 64KiB process=0 peer=1\n", "reg_mr", {"workload.footprint=8MiB"}, "mpi");
  CHECK(result.ios == 1);
  CHECK(result.ranks.empty());
  CHECK_THAT(result.notes.at(0), ContainsSubstring("always ready"));
}

}  // namespace hcasim::test
