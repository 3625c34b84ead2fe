#pragma once

#include <cstdint>
#include <optional>

#include "traces/mpi/collective_call.hpp"

namespace hcasim {

/// A communicator, as far as a recording tells.
struct Communicator {
  static constexpr std::uint32_t world_id = 0;

  /// The same in all of its members. Communicators that share no rank may share an id.
  std::uint32_t id = world_id;
  /// Empty if they are unknown. Of an intercommunicator, those on the other side.
  std::optional<Members> members;

  /// Of the rank that has this number here.
  std::optional<Rank> world_rank(std::int64_t number) const;
  /// `Event::match` for a message with this tag. On MPI_COMM_WORLD it is the tag itself.
  std::uint64_t match(std::uint32_t tag = 0) const { return std::uint64_t{id} << 32 | tag; }
};

/// An id that each member can work out alone, for a communicator that is made from `parent`. `which` tells it
/// from the others that are.
std::uint32_t child_communicator_id(std::uint32_t parent, std::uint64_t which);

}  // namespace hcasim
