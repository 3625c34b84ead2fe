#pragma once

#include <deque>

#include "base/random.hpp"
#include "host_driver/os/address_space.hpp"
#include "testbench/experiments/bench_pair.hpp"
#include "testbench/experiments/bench_params.hpp"
#include "testbench/experiments/tally.hpp"

// The two ends of a rate experiment. Each is made, and called, on a thread of its own node.
namespace hcasim {

/// The process whose memory the peers reach. Its CPU takes no part in that.
class RateTarget {
 public:
  RateTarget(BenchHost& host, const BenchParams& params, std::uint64_t size);

  /// A new QP, connected to that one.
  Qpn accept(Lid peer_lid, Qpn peer);
  Chunk random_place(Random& random) const;
  /// How many MTT entries describe its memory, and how many bytes one of them does.
  std::uint64_t pages() const { return regions_.size() * ceil_div(region_size_, page_bytes()); }
  std::uint64_t page_bytes() const { return regions_.front().page_bytes(); }

  /// Prepares what the neighbour needs, and starts its thread.
  void start_neighbour(Neighbour neighbour);

 private:
  VirtualAddress map(std::uint64_t length);
  MemoryRegion register_range(VirtualAddress start, std::uint64_t length);

  BenchHost& host_;
  AddressSpace process_;
  std::unique_ptr<ProtectionDomain> pd_;
  std::uint64_t size_;
  std::uint64_t stride_;
  std::uint64_t region_size_;
  std::vector<MemoryRegion> regions_;
  std::unique_ptr<Cq> cq_;
  std::vector<std::unique_ptr<Qp>> qps_;
  std::deque<MemoryRegion> neighbours_regions_;
};

/// One thread of a peer, with a CQ and QPs of its own. Each RDMA takes one of them at random.
class RateIssuer {
 public:
  RateIssuer(BenchHost& host, std::uint64_t size, std::uint32_t window, std::uint32_t qps,
             std::uint64_t seed);

  Node& node() const { return host_.node; }
  std::span<const std::unique_ptr<Qp>> qps() const { return qps_; }
  void connect(std::span<const Qpn> targets, Lid target_lid);
  /// Keeps its window full until the tally has enough.
  void run(WqeOpcode operation, const RateTarget& target, CompletionTally& tally);

 private:
  BenchHost& host_;
  std::uint32_t window_;
  Random random_;
  MemoryRegion buffer_;
  std::unique_ptr<Cq> cq_;
  std::vector<std::unique_ptr<Qp>> qps_;
};

}  // namespace hcasim
