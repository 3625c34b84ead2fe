// Programs of several threads, for which the server must decide when time passes.
#include <chrono>
#include <thread>

#include "tests/bridges/exec/programs/verbs_end.hpp"

namespace hcasim::test {
namespace {

/// Each thread waits for the other's write by watching its own memory alone.
void spinning() {
  constexpr std::uint8_t rounds = 10;
  Connected ends;
  const auto play = [](VerbsEnd* end, bool serves) {
    const volatile std::uint8_t& flag = end->bytes[0];
    ibv_sge local = end->piece(1, 1);
    for (std::uint8_t round = 2; round < 2 + rounds; ++round) {
      while (!serves && flag != round) continue;
      end->bytes[1] = round;
      ibv_send_wr write = end->request(IBV_WR_RDMA_WRITE, local);
      write.send_flags = IBV_SEND_INLINE;
      expect(end->post(write) == 0);
      while (serves && flag != round) continue;
    }
  };
  std::thread other(play, &ends.b, false);
  play(&ends.a, true);
  other.join();
}

/// The main thread falls asleep while another holds the simulated core. Run it with `host.cores=1`.
void sleep_without_a_core() {
  constexpr int rounds = 50;
  constexpr std::chrono::milliseconds time_to_make_a_call{1};
  VerbsEnd end(0);
  for (int round = 0; round < rounds; ++round) {
    ibv_mr* region = ibv_reg_mr(end.pd, end.bytes.data(), end.bytes.size(), all_rights);
    expect(region != nullptr);
    std::thread other([region] { expect(ibv_dereg_mr(region) == 0); });
    // Staying awake holds simulated time still, so the other thread's verb takes the core and cannot finish.
    const auto awake_until = std::chrono::steady_clock::now() + time_to_make_a_call;
    while (std::chrono::steady_clock::now() < awake_until) std::this_thread::yield();
    other.join();  // This is the sleep.
  }
}

}  // namespace

Scenarios thread_scenarios() {
  return {{"spinning", spinning}, {"sleep_without_a_core", sleep_without_a_core}};
}

}  // namespace hcasim::test
