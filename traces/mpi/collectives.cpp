#include "traces/mpi/collectives.hpp"

#include <algorithm>
#include <bit>
#include <utility>

#include "base/error.hpp"
#include "traces/event.hpp"

namespace hcasim {
namespace {

/// A stretch of one of a rank's buffers.
struct BufferPart {
  CollectiveBuffer buffer = CollectiveBuffer::scratch;
  std::uint64_t size = 0;
  std::uint64_t offset = 0;
};

/// A buffer that holds one block for each member, back to back.
class MemberBlocks {
 public:
  MemberBlocks(CollectiveBuffer buffer, const std::vector<std::uint64_t>& sizes) : buffer_(buffer) {
    for (const std::uint64_t size : sizes) offsets_.push_back(offsets_.back() + size);
  }

  BufferPart operator[](std::uint32_t member) const {
    return {buffer_, offsets_.at(member + 1) - offsets_[member], offsets_[member]};
  }

 private:
  CollectiveBuffer buffer_;
  std::vector<std::uint64_t> offsets_{0};
};

/// A child in a binomial tree, with the members below it. They follow it, counting from the root.
struct Subtree {
  std::uint32_t child = 0;
  std::uint32_t distance = 0;  ///< From its parent.
  std::uint32_t members = 0;
};

/// Works out one member's steps. Members go by their positions in the communicator.
class StepPlanner {
 public:
  StepPlanner(const CollectiveCall& call, std::uint32_t self, std::uint32_t root)
      : call_(call), count_(call.members.size()), self_(self), root_(root) {}

  std::vector<CollectiveStep> plan() && {
    run_algorithm();
    return std::move(steps_);
  }

 private:
  using enum CollectiveBuffer;

  void run_algorithm() {
    // A tree bundles blocks, and no message may grow past the limit.
    const bool bundles_fit = call_.size * count_ <= max_io_size;
    switch (call_.op) {
      case CollectiveOp::barrier:
        return dissemination();
      case CollectiveOp::bcast:
        return binomial_bcast();
      case CollectiveOp::reduce:
        return binomial_reduce();
      case CollectiveOp::allreduce:
        return call_.size < ring_allreduce_size ? recursive_doubling() : ring_allreduce();
      case CollectiveOp::scan:
      case CollectiveOp::exscan:
        return doubling_scan();
      case CollectiveOp::gather:
        return bundles_fit ? binomial_gather() : linear_gather();
      case CollectiveOp::gatherv:
        return linear_gather();
      case CollectiveOp::scatter:
        return bundles_fit ? binomial_scatter() : linear_scatter();
      case CollectiveOp::scatterv:
        return linear_scatter();
      case CollectiveOp::allgather:
      case CollectiveOp::allgatherv:
        return ring_allgather(blocks(receive, call_.sizes));
      case CollectiveOp::alltoall:
      case CollectiveOp::alltoallv:
        return pairwise_alltoall();
      case CollectiveOp::reduce_scatter:
      case CollectiveOp::reduce_scatter_block:
        return pairwise_reduce_scatter();
    }
  }

  void dissemination() {
    for (std::uint32_t distance = 1; distance < count_; distance *= 2) {
      exchange(ahead(distance), {}, behind(distance), {});
    }
  }

  void binomial_bcast() {
    if (self_ != root_) receive_from(parent(), whole(send));
    for (const Subtree& subtree : subtrees_largest_first()) send_to(subtree.child, whole(send));
  }

  void binomial_reduce() {
    const std::vector<Subtree> below = subtrees();
    for (const Subtree& subtree : below) receive_from(subtree.child, whole(scratch));
    if (self_ != root_) send_to(parent(), whole(below.empty() ? send : scratch));
  }

  void binomial_gather() {
    for (const Subtree& subtree : subtrees()) receive_from(subtree.child, child_bundle(subtree, receive));
    if (self_ != root_) send_to(parent(), own_bundle(send));
  }

  void binomial_scatter() {
    if (self_ != root_) receive_from(parent(), own_bundle(receive));
    for (const Subtree& subtree : subtrees_largest_first())
      send_to(subtree.child, child_bundle(subtree, send));
  }

  void linear_gather() {
    if (self_ != root_) return send_to(root_, whole(send));
    transfer_with_all(Direction::read, blocks(receive, call_.sizes));
  }

  void linear_scatter() {
    if (self_ != root_) return receive_from(root_, whole(receive));
    transfer_with_all(Direction::write, blocks(send, call_.sizes));
  }

  /// The first members fold in pairs, the even one handing its part to the odd one, until a power of two is
  /// left.
  void recursive_doubling() {
    const std::uint32_t players = std::bit_floor(count_);
    const std::uint32_t folded_pairs = count_ - players;
    const bool folds = self_ < 2 * folded_pairs;
    if (folds && self_ % 2 == 0) {
      send_to(self_ + 1, whole(send));
      return receive_from(self_ + 1, whole(receive));
    }
    if (folds) receive_from(self_ - 1, whole(scratch));
    const std::uint32_t player = folds ? self_ / 2 : self_ - folded_pairs;
    for (std::uint32_t bit = 1; bit < players; bit *= 2) {
      const std::uint32_t opponent = player ^ bit;
      const std::uint32_t partner = opponent < folded_pairs ? 2 * opponent + 1 : opponent + folded_pairs;
      exchange(partner, whole(receive), partner, whole(scratch));
    }
    if (folds) send_to(self_ - 1, whole(receive));
  }

  /// Each member's share of the vector goes once round the ring to be reduced, and once more to be spread.
  void ring_allreduce() {
    std::vector<std::uint64_t> sizes(count_, call_.size / count_);
    for (std::uint32_t member = 0; member < call_.size % count_; ++member) ++sizes[member];
    const MemberBlocks shares(receive, sizes);
    for (std::uint32_t step = 1; step < count_; ++step) {
      exchange(ahead(1), shares[behind(step)], behind(1), {scratch, shares[behind(step + 1)].size});
    }
    ring_allgather(shares);
  }

  void ring_allgather(const MemberBlocks& all) {
    for (std::uint32_t step = 1; step < count_; ++step) {
      exchange(ahead(1), all[behind(step - 1)], behind(1), all[behind(step)]);
    }
  }

  void doubling_scan() {
    for (std::uint32_t distance = 1; distance < count_; distance *= 2) {
      if (self_ >= distance) add(Direction::read, self_ - distance, whole(scratch));
      if (self_ + distance < count_) add(Direction::write, self_ + distance, whole(receive));
      end_step();
    }
  }

  void pairwise_alltoall() {
    const MemberBlocks out = blocks(send, call_.sizes);
    const MemberBlocks in = blocks(receive, call_.receive_sizes);
    for (std::uint32_t step = 1; step < count_; ++step) {
      exchange(ahead(step), out[ahead(step)], behind(step), in[behind(step)]);
    }
  }

  void pairwise_reduce_scatter() {
    const MemberBlocks out = blocks(send, call_.sizes);
    for (std::uint32_t step = 1; step < count_; ++step) {
      exchange(ahead(step), out[ahead(step)], behind(step), {scratch, out[self_].size});
    }
  }

  std::uint32_t ahead(std::uint32_t distance) const { return (self_ + distance) % count_; }
  std::uint32_t behind(std::uint32_t distance) const { return (self_ + count_ - distance) % count_; }

  // The binomial tree. A member's parent is as far behind it as the lowest set bit of its distance from the
  // root.
  std::uint32_t from_root() const { return (self_ + count_ - root_) % count_; }
  std::uint32_t reach() const { return self_ == root_ ? count_ : 1U << std::countr_zero(from_root()); }
  std::uint32_t parent() const { return behind(reach()); }
  std::uint32_t own_subtree_members() const { return std::min(reach(), count_ - from_root()); }

  std::vector<Subtree> subtrees() const {
    std::vector<Subtree> found;
    for (std::uint32_t distance = 1; distance < own_subtree_members(); distance *= 2) {
      found.push_back({ahead(distance), distance, std::min(distance, own_subtree_members() - distance)});
    }
    return found;
  }

  std::vector<Subtree> subtrees_largest_first() const {
    std::vector<Subtree> found = subtrees();
    std::reverse(found.begin(), found.end());
    return found;
  }

  /// Bundles are in the tree's order, which is that of the program's buffer only if the root is the first.
  BufferPart child_bundle(const Subtree& subtree, CollectiveBuffer roots_buffer) const {
    const bool in_place = self_ == root_ && root_ == 0;
    return {in_place ? roots_buffer : scratch, call_.size * subtree.members, call_.size * subtree.distance};
  }

  BufferPart own_bundle(CollectiveBuffer leafs_buffer) const {
    const std::uint32_t members = own_subtree_members();
    return {members == 1 ? leafs_buffer : scratch, call_.size * members};
  }

  BufferPart whole(CollectiveBuffer buffer) const { return {buffer, call_.size}; }

  /// Of the sizes listed, or else all of the call's size.
  MemberBlocks blocks(CollectiveBuffer buffer, const std::vector<std::uint64_t>& listed) const {
    return {buffer, listed.empty() ? std::vector(count_, call_.size) : listed};
  }

  void send_to(std::uint32_t member, const BufferPart& part) {
    add(Direction::write, member, part);
    end_step();
  }

  void receive_from(std::uint32_t member, const BufferPart& part) {
    add(Direction::read, member, part);
    end_step();
  }

  void exchange(std::uint32_t to, const BufferPart& out, std::uint32_t from, const BufferPart& in) {
    add(Direction::read, from, in);
    send_to(to, out);
  }

  void transfer_with_all(Direction direction, const MemberBlocks& all) {
    for (std::uint32_t distance = 1; distance < count_; ++distance) {
      add(direction, ahead(distance), all[ahead(distance)]);
    }
    end_step();
  }

  /// Both ends know when a block is empty, and leave its message out.
  void add(Direction direction, std::uint32_t member, const BufferPart& part) {
    if (part.size == 0 && call_.op != CollectiveOp::barrier) return;
    step_.push_back({direction, call_.members[member], part.size, part.buffer, part.offset});
  }

  void end_step() {
    if (!step_.empty()) steps_.push_back(std::exchange(step_, {}));
  }

  const CollectiveCall& call_;
  std::uint32_t count_;
  std::uint32_t self_;
  std::uint32_t root_;
  CollectiveStep step_;
  std::vector<CollectiveStep> steps_;
};

}  // namespace

std::vector<CollectiveStep> collective_steps(const CollectiveCall& call, Rank rank) {
  const std::optional<std::uint32_t> self = call.members.position_of(rank);
  const std::optional<std::uint32_t> root = has_root(call.op) ? call.members.position_of(call.root) : 0;
  invariant(self && root, "a collective's rank or root is not among its members");
  return StepPlanner(call, *self, *root).plan();
}

}  // namespace hcasim
