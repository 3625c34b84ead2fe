#pragma once

#include <cstdint>
#include <memory>
#include <optional>
#include <string_view>
#include <vector>

#include "base/memory_types.hpp"

namespace hcasim {

/// A rank of MPI_COMM_WORLD.
using Rank = std::uint32_t;

/// The ranks of a communicator, in its own order. Copies share one list.
class Members {
 public:
  Members() : Members(std::vector<Rank>{}) {}
  explicit Members(std::vector<Rank> ranks);
  /// Ranks 0 to `count` - 1.
  static Members first(std::uint32_t count);

  const std::vector<Rank>& ranks() const { return list_->ranks; }
  std::uint32_t size() const { return static_cast<std::uint32_t>(ranks().size()); }
  Rank operator[](std::uint32_t position) const { return ranks()[position]; }
  /// The rank's number within the communicator, if it is a member.
  std::optional<std::uint32_t> position_of(Rank rank) const;
  /// Equal for equal lists, in every process and on every machine.
  std::uint64_t hash() const { return list_->hash; }

  bool operator==(const Members& other) const { return list_ == other.list_ || ranks() == other.ranks(); }

 private:
  struct List {
    std::vector<Rank> ranks;
    std::uint64_t hash = 0;
  };

  std::shared_ptr<const List> list_;
};

enum class CollectiveOp : std::uint8_t {
  barrier,
  bcast,
  reduce,
  allreduce,
  scan,
  exscan,
  gather,
  gatherv,
  scatter,
  scatterv,
  allgather,
  allgatherv,
  alltoall,
  alltoallv,
  reduce_scatter,
  reduce_scatter_block,
};

/// MPI's name for it, in lower case and without the prefix.
std::string_view collective_name(CollectiveOp op);
/// Takes any letter case.
std::optional<CollectiveOp> collective_named(std::string_view name);
bool has_root(CollectiveOp op);
/// Whether a member gives a size for each member, in `CollectiveCall::sizes`.
bool lists_sizes(CollectiveOp op, bool is_root);

/// One rank's part in a collective.
struct CollectiveCall {
  CollectiveOp op = CollectiveOp::barrier;
  Members members;
  Rank root = 0;  ///< 0 if the operation has none.
  /// The whole vector for bcast, reduce, allreduce, scan and exscan; otherwise one member's block. 0 for a
  /// barrier, and where `lists_sizes`.
  std::uint64_t size = 0;
  /// Each member's block, where `lists_sizes`. For alltoallv, what this rank sends to each,
  std::vector<std::uint64_t> sizes;
  /// and what it receives from each.
  std::vector<std::uint64_t> receive_sizes;
  std::optional<VirtualAddress> send_address;  ///< Also the only buffer of a bcast.
  std::optional<VirtualAddress> receive_address;
  /// The same in all members' parts of one call, and different in other calls. `open_trace` sets it.
  std::uint64_t id = 0;

  bool operator==(const CollectiveCall&) const = default;
};

/// A collective that copies of an event share, or none. It compares by value.
class SharedCollective {
 public:
  SharedCollective() = default;
  explicit SharedCollective(CollectiveCall call)
      : call_(std::make_shared<const CollectiveCall>(std::move(call))) {}

  const CollectiveCall& operator*() const { return *call_; }
  const CollectiveCall* operator->() const { return call_.get(); }
  explicit operator bool() const { return call_ != nullptr; }

  bool operator==(const SharedCollective& other) const {
    return call_ && other.call_ ? *call_ == *other.call_ : call_ == other.call_;
  }

 private:
  std::shared_ptr<const CollectiveCall> call_;
};

}  // namespace hcasim
