#pragma once

#include <functional>
#include <memory>

#include "host_driver/verbs/region.hpp"
#include "testbench/cluster/cluster.hpp"
#include "testbench/protocol/side.hpp"
#include "testbench/protocol/workers.hpp"
#include "testbench/results/result.hpp"

namespace hcasim {

/// A neighbour on a QP and PD of its own: the server keeps reading scattered memory of the first client that
/// was registered once. It costs the client no CPU time, and shares its caches, bus and link. All calls are
/// the director's.
class BackgroundStream {
 public:
  /// Connects, and measures the stream while nothing else runs.
  BackgroundStream(Cluster& nodes, Side& client, Side& server, const BackgroundParams& params);

  /// `idle_until` says when the workload next does something.
  void start(std::function<Time()> idle_until);
  /// Leaves what has happened so far out of the result.
  void start_measuring();
  BackgroundResult stop();

 private:
  struct End {
    std::unique_ptr<ProtectionDomain> pd;
    std::unique_ptr<Progress> progress;
    std::unique_ptr<Endpoint> endpoint;
  };

  End open(Driver& driver) const;
  /// The reads that go once through the footprint, or enough of them to fill any cache.
  std::uint64_t one_round() const;
  void post_read();
  void run_until(std::uint64_t last);
  bool may_rest();
  bool wake_up();
  double throughput() const;

  Cluster& nodes_;
  BackgroundParams params_;
  End client_;
  End server_;
  MemoryRegion source_;
  DmaMemory sink_memory_;
  MptSlot sink_region_;  ///< On iWARP.
  Chunk sink_;
  std::uint64_t posted_ = 0;
  std::uint64_t completed_ = 0;
  std::uint64_t last_to_post_ = 0;
  std::uint64_t completed_at_start_ = 0;
  Time started_;
  double alone_mb_s_ = 0;
  Condition idle_;

  // While the workload is idle the stream runs as it does alone, so a long idle time is not simulated.
  std::function<Time()> idle_until_;
  Time idle_end_;
  std::uint64_t reads_while_idle_ = 0;
  Time resting_since_ = Time::never();
  Time rested_;
  Workers waker_;
  Timer alarm_{[this] { waker_.wake_one(); }};
};

}  // namespace hcasim
