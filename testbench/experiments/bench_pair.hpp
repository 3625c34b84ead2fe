#pragma once

#include <memory>
#include <string>
#include <vector>

#include "host_driver/verbs/qp.hpp"
#include "host_driver/verbs/region.hpp"
#include "testbench/cluster/cluster.hpp"
#include "testbench/experiments/experiment.hpp"

namespace hcasim {

/// Takes what a verb made, or throws an InputError: the config cannot do what the experiment asks.
void expect_done(Errno error, std::string_view verb);
template <typename Value>
Value expect_made(Result<Value> made, std::string_view verb) {
  expect_done(made.error(), verb);
  return *std::move(made);
}

/// Where every buffer of an experiment starts in its region.
inline constexpr VirtualAddress bench_iova{0x4000'0000};

/// A node's driver, with memory for buffers. Make it, and call it, on a thread of that node.
struct BenchHost {
  BenchHost(Node& own_node, const Config& config);

  /// Pages, none next to another, that no earlier call has returned. They are mapped for DMA.
  std::vector<Extent> take_pages(std::uint64_t bytes);

  Node& node;
  Platform& platform;
  Driver driver;
  std::unique_ptr<ProtectionDomain> pd;

 private:
  std::uint64_t taken_ = 0;
};

/// One end of a connection as a microbenchmark has it: a QP, a CQ for each queue, and one registered buffer.
struct BenchEnd {
  BenchEnd(BenchHost& own_host, std::uint64_t buffer_size, std::uint32_t depth, std::uint32_t max_inline);

  Chunk chunk(std::uint64_t offset, std::uint64_t length) const {
    return {region.key(), bench_iova + offset, static_cast<std::uint32_t>(length)};
  }
  BusAddress bus_address(std::uint64_t offset) const {
    return pages[offset / page_size].address + offset % page_size;
  }

  /// Each has its own doorbell, and is signalled.
  void post(SendRequest request) const;
  void post(WqeOpcode opcode, const Chunk& local, const Chunk& remote) const;
  void post_receive(const Chunk& buffer) const;
  /// Takes one completion if there is one, without yielding.
  static bool try_completion(Cq& cq);
  /// Polls until it has taken one.
  void await_completion(Cq& cq) const;

  BenchHost& host;
  std::vector<Extent> pages;
  MemoryRegion region;
  std::unique_ptr<Cq> send_cq;
  std::unique_ptr<Cq> receive_cq;
  std::unique_ptr<Qp> qp;
};

struct BenchConnection {
  std::unique_ptr<BenchEnd> client;
  std::unique_ptr<BenchEnd> server;
};

/// The nodes of this process. They are never destroyed, as their threads are still blocked when it exits.
Cluster& make_bench_nodes(const Config& config, bool move_payload = false, std::uint32_t clients = 1);

/// Two nodes with their drivers up. Make it, and call it, in the director; it is never destroyed either.
class BenchPair {
 public:
  /// Simulates until `director` returns.
  static void run(const Config& config, bool move_payload, const std::function<void(BenchPair&)>& director);

  BenchConnection& connect(std::uint64_t buffer_size, std::uint32_t depth, std::uint32_t max_inline = 0);

  BenchHost& client() { return *client_; }
  /// The same as the client under `bench.loopback`.
  BenchHost& server() { return server_ ? *server_ : *client_; }

 private:
  BenchPair(Cluster& nodes, const Config& config);

  std::unique_ptr<BenchHost> client_;
  std::unique_ptr<BenchHost> server_;
  std::vector<std::unique_ptr<BenchConnection>> connections_;
};

}  // namespace hcasim
