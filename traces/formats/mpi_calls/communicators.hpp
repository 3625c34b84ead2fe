#pragma once

#include <memory>
#include <unordered_map>

#include "traces/formats/mpi_calls/call.hpp"
#include "traces/mpi/communicator.hpp"

namespace hcasim::traces {

/// A communicator of one rank, with what it takes to follow those that are made from it.
struct KnownCommunicator : Communicator {
  std::uint64_t children = 0;
  std::vector<std::int64_t> grid;  ///< The extents of a Cartesian one.
};
using SharedCommunicator = std::shared_ptr<KnownCommunicator>;

/// Follows the communicators of the rank whose file is being read. One that is made from an unknown one, a
/// null pointer, is unknown too.
class MpiCommunicators {
 public:
  /// The rank is the last number in the file's name, until `introduce` says otherwise.
  explicit MpiCommunicators(Sink& sink);

  /// What the calls say of MPI_COMM_WORLD.
  void introduce(std::optional<std::int64_t> rank, std::optional<std::int64_t> world_size);
  std::optional<Rank> rank() const { return rank_; }
  /// Whether the rank may have this number in the communicator.
  bool agrees(const Communicator& communicator, std::int64_t number) const;

  SharedCommunicator find(std::optional<std::uint64_t> handle) const;
  void name(std::uint64_t handle, SharedCommunicator communicator) {
    handles_[handle] = std::move(communicator);
  }
  void forget(std::uint64_t handle) { handles_.erase(handle); }

  static SharedCommunicator with_members(const SharedCommunicator& parent, std::optional<Members> members);
  static SharedCommunicator duplicate(const SharedCommunicator& parent);
  /// The first ranks of the parent, in their order, as many as the grid holds.
  static SharedCommunicator cartesian(const SharedCommunicator& parent,
                                      const std::vector<std::int64_t>& grid);
  /// The rank's slice of a grid, along the dimensions that `kept` marks.
  SharedCommunicator slice(const SharedCommunicator& parent, const std::vector<std::int64_t>& kept) const;
  /// Its members are known only if the trace has the files of all the parent's members.
  SharedCommunicator split(const SharedCommunicator& parent, std::int64_t colour, std::int64_t key);

 private:
  Sink& sink_;
  std::optional<Rank> rank_;
  std::unordered_map<std::uint64_t, SharedCommunicator> handles_;
};

}  // namespace hcasim::traces
