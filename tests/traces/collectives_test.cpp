#include "traces/mpi/collectives.hpp"

#include <algorithm>
#include <bit>
#include <set>

#include "tests/traces/pairing_checks.hpp"

namespace hcasim::test {
namespace {

using StepsByRank = std::map<Rank, std::vector<CollectiveStep>>;

/// The members are world ranks that fall, with gaps. Blocks of the v forms vary, and some are empty.
StepsByRank steps_of_all(CollectiveOp op, std::uint32_t count, std::uint64_t size, std::uint32_t root = 0) {
  std::vector<Rank> ranks(count);
  for (std::uint32_t member = 0; member < count; ++member) ranks[member] = 100 - 3 * member;
  const auto block = [&](std::uint32_t from, std::uint32_t to) { return size * ((from + 2 * to + 1) % 3); };
  StepsByRank all;
  for (std::uint32_t self = 0; self < count; ++self) {
    CollectiveCall call{.op = op, .members = Members(ranks), .root = has_root(op) ? ranks[root] : 0};
    if (lists_sizes(op, self == root)) {
      for (std::uint32_t other = 0; other < count; ++other) {
        call.sizes.push_back(op == CollectiveOp::alltoallv ? block(self, other) : block(other, 0));
        if (op == CollectiveOp::alltoallv) call.receive_sizes.push_back(block(other, self));
      }
    } else if (op != CollectiveOp::barrier) {
      call.size = lists_sizes(op, true) ? block(self, 0) : size;
    }
    all[ranks[self]] = collective_steps(call, ranks[self]);
  }
  return all;
}

/// Runs the steps with each send waiting for its receive.
struct RendezvousRun {
  explicit RendezvousRun(StepsByRank all) : left(std::move(all)) {
    for (const auto& [rank, steps] : left) informed_by[rank] = {rank};
    while (round()) {
    }
  }

  bool finished() const {
    return std::all_of(left.begin(), left.end(), [](const auto& entry) { return entry.second.empty(); });
  }

  bool round() {
    bool moved = false;
    for (auto& [rank, steps] : left) {
      if (steps.empty()) continue;
      const Rank sender = rank;
      const CollectiveStep now = steps.front();
      for (const CollectiveTransfer& send : now)
        moved |= send.direction == Direction::write && deliver(sender, send);
    }
    for (auto& [rank, steps] : left) {
      if (steps.empty() || !steps.front().empty()) continue;
      steps.erase(steps.begin());
      informed_by[rank].merge(arriving[rank]);
    }
    return moved;
  }

  bool deliver(Rank sender, const CollectiveTransfer& send) {
    if (left.at(send.peer).empty()) return false;
    CollectiveStep& theirs = left.at(send.peer).front();
    const auto receive = std::find_if(theirs.begin(), theirs.end(), [&](const CollectiveTransfer& one) {
      return one.direction == Direction::read && one.peer == sender;
    });
    if (receive == theirs.end() || receive->size != send.size) return false;
    theirs.erase(receive);
    std::erase(left.at(sender).front(), send);
    arriving[send.peer].insert(informed_by[sender].begin(), informed_by[sender].end());
    ++messages;
    bytes += send.size;
    return true;
  }

  StepsByRank left;
  std::map<Rank, std::set<Rank>> informed_by;  ///< Whose data can have reached each rank.
  std::map<Rank, std::set<Rank>> arriving;
  std::uint64_t messages = 0;
  std::uint64_t bytes = 0;
};

}  // namespace

TEST_CASE("every send of a collective has one receive of its size, and rendezvous cannot deadlock") {
  const std::uint64_t size = GENERATE(std::uint64_t{24}, ring_allreduce_size + 5, max_io_size / 2);
  for (int number = 0; number <= static_cast<int>(CollectiveOp::reduce_scatter_block); ++number) {
    const auto op = static_cast<CollectiveOp>(number);
    for (std::uint32_t count = 1; count <= 17; ++count) {
      for (std::uint32_t root = 0; root < (has_root(op) ? count : 1); ++root) {
        INFO(collective_name(op) << " of " << size << " on " << count << " ranks with root " << root);
        const StepsByRank all = steps_of_all(op, count, size, root);
        Channels channels;
        bool sound = true;
        for (const auto& [rank, steps] : all) {
          for (const CollectiveStep& step : steps) {
            for (const CollectiveTransfer& one : step) {
              channels.add(rank, one.direction, one.peer, 0, one.size);
              sound = sound && one.peer != rank && one.size <= max_io_size;
            }
          }
        }
        CHECK(sound);
        CHECK(channels.sent == channels.received);
        CHECK(RendezvousRun(all).finished());
      }
    }
  }
}

TEST_CASE("collectives take the number of messages and steps that their algorithms should") {
  using enum CollectiveOp;
  const std::uint32_t n = GENERATE(range(1U, 18U));
  INFO(n << " ranks");
  const auto run = [&](CollectiveOp op, std::uint64_t size = 8) {
    return RendezvousRun(steps_of_all(op, n, size, n / 2));
  };
  const std::uint64_t rounds = std::bit_width(n - 1);
  const std::uint64_t power = std::bit_floor(n);
  CHECK(run(barrier).messages == n * rounds);
  CHECK(run(barrier).bytes == 0);
  for (const CollectiveOp op : {bcast, reduce, gather, scatter}) {
    CHECK(run(op).messages == n - 1);
    CHECK(steps_of_all(op, n, 8).at(100).size() == rounds);
  }
  // A block travels one hop for each bit of its owner's distance from the root.
  std::uint64_t hops = 0;
  for (std::uint32_t distance = 0; distance < n; ++distance) hops += std::popcount(distance);
  CHECK(run(gather).bytes == 8 * hops);
  CHECK(run(scatter).bytes == 8 * hops);
  CHECK(run(allreduce).messages == power * std::countr_zero(power) + 2 * (n - power));
  CHECK(run(allreduce, mib).messages == 2 * n * (n - 1));
  CHECK(run(allreduce, mib).bytes == 2 * (n - 1) * mib);
  for (const CollectiveOp op : {allgather, alltoall, reduce_scatter_block}) {
    CHECK(run(op).messages == n * (n - 1));
    CHECK(run(op).bytes == 8 * n * (n - 1));
  }
  CHECK(run(scan).messages == n * rounds - ((1U << rounds) - 1));
  CHECK(run(allreduce, 0).messages == 0);
}

TEST_CASE("a collective's data reaches the ranks that need it") {
  using enum CollectiveOp;
  const std::uint32_t n = GENERATE(range(1U, 18U));
  const Rank root = 100 - 3 * (n / 2);
  const auto informed = [&](CollectiveOp op, std::uint64_t size = 8) {
    return RendezvousRun(steps_of_all(op, n, size, n / 2)).informed_by;
  };
  for (const CollectiveOp op : {barrier, allreduce, allgather, alltoall, reduce_scatter_block}) {
    for (const std::uint64_t size : {std::uint64_t{8}, mib}) {
      for (const auto& [rank, sources] : informed(op, size)) CHECK(sources.size() == n);
    }
  }
  for (const CollectiveOp op : {reduce, gather}) CHECK(informed(op).at(root).size() == n);
  for (const CollectiveOp op : {bcast, scatter}) {
    for (const auto& [rank, sources] : informed(op)) CHECK(sources.contains(root));
  }
  for (const auto& [rank, sources] : informed(scan)) CHECK(sources.size() == (100 - rank) / 3 + 1);
}

TEST_CASE("a ring allgather passes on the block that it got last, at that block's place") {
  constexpr CollectiveBuffer buffer = CollectiveBuffer::receive;
  const CollectiveCall call{
      .op = CollectiveOp::allgatherv, .members = Members({7, 5, 9}), .sizes = {10, 20, 30}};
  CHECK(collective_steps(call, 5) ==
        std::vector<CollectiveStep>{
            {{Direction::read, 7, 10, buffer, 0}, {Direction::write, 9, 20, buffer, 10}},
            {{Direction::read, 7, 30, buffer, 30}, {Direction::write, 9, 10, buffer, 0}}});
}

}  // namespace hcasim::test
