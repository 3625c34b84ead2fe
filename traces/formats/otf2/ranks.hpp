#pragma once

#include <cstdint>
#include <map>
#include <optional>
#include <vector>

#include "traces/mpi/communicator.hpp"

namespace hcasim::traces {

/// An OTF2 group of MPI's, which a communicator is made of.
struct Otf2Group {
  enum class Kind : std::uint8_t { world, listed, self };

  Kind kind = Kind::listed;
  /// For the world its locations, in the order of their ranks. Otherwise world ranks.
  std::vector<std::uint64_t> members;
  bool events_use_world_ranks = false;
};

/// What an archive's definitions say of ranks and communicators. Each comes after those that it refers to.
class Otf2Ranks {
 public:
  /// A location group is a process.
  void define_location(std::uint64_t location, std::uint64_t process) { process_of_[location] = process; }
  void define_group(std::uint64_t id, Otf2Group group);
  void define_communicator(std::uint64_t id, std::uint64_t group);

  std::uint32_t world_size() const { return world_size_; }
  std::uint64_t process_of(std::uint64_t location) const;
  std::optional<Rank> rank_of(std::uint64_t location) const;
  /// As `rank` sees it. Its members are unknown if it has no definition.
  Communicator communicator(std::uint64_t id, Rank rank) const;
  /// The world rank of a peer or root that an event of `rank` names.
  std::optional<Rank> world_rank(std::uint64_t id, Rank rank, std::uint64_t number) const;

 private:
  struct Group {
    std::optional<Members> members;  ///< Empty for MPI_COMM_SELF.
    bool events_use_world_ranks = false;
  };

  std::uint32_t world_size_ = 0;
  std::map<std::uint64_t, std::uint64_t> process_of_;
  std::map<std::uint64_t, Rank> rank_of_process_;
  std::map<std::uint64_t, Group> groups_;
  std::map<std::uint64_t, Group> communicators_;
};

}  // namespace hcasim::traces
