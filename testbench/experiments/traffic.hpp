#pragma once

#include "base/random.hpp"
#include "testbench/experiments/bench_pair.hpp"

namespace hcasim {

/// The load beside a timed call: on a connection of its own, the server keeps `depth` RDMAs of
/// `background.size` in flight, writes and reads in turn, round `background.footprint` of client memory.
///
/// It starts afresh for each call, so that what happened between calls cannot change what a call meets.
class SideTraffic {
 public:
  /// For the director. With a depth of 0 there is none.
  SideTraffic(BenchPair& pair, const Trial& trial);

  /// For a client thread. Returns at a random moment once the traffic is in full flow.
  void start();
  /// Returns when the last RDMA has completed.
  void stop();

 private:
  void serve();
  void post_next();

  Platform& client_;
  std::uint32_t depth_;
  std::uint64_t size_;
  std::uint64_t footprint_;
  Random random_;
  BenchConnection* ends_ = nullptr;
  ThreadId server_thread_{};
  ThreadId client_thread_{};
  std::uint64_t posted_ = 0;
  bool wanted_ = false;
};

}  // namespace hcasim
