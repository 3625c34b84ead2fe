#pragma once

#include <map>
#include <string>

#include "traces/formats/mpi_calls/communicators.hpp"

namespace hcasim::traces {

/// A call's arguments by their names, in lower case.
using DumpiArguments = std::map<std::string, std::string, std::less<>>;

/// From "2 (MPI_COMM_WORLD)".
std::optional<std::uint64_t> dumpi_handle(std::string_view value);

/// Follows the calls that make groups, and communicators from them and from each other.
class DumpiGroups {
 public:
  explicit DumpiGroups(MpiCommunicators& communicators) : communicators_(communicators) {}

  /// `name` is in lower case, without "mpi_".
  void take(std::string_view name, const DumpiArguments& arguments);

 private:
  using Group = std::optional<std::vector<Rank>>;  ///< Empty if it is unknown.

  SharedCommunicator new_communicator(std::string_view name, const DumpiArguments& arguments);
  Group new_group(std::string_view name, const DumpiArguments& arguments) const;
  Group group_named(std::string_view value) const;

  MpiCommunicators& communicators_;
  std::map<std::uint64_t, Group> groups_;
};

}  // namespace hcasim::traces
