#pragma once

#include <map>
#include <string>
#include <string_view>

#include "traces/mpi/collective_call.hpp"

namespace hcasim::traces {

/// What a line of the native format says of a collective, as written. Absent fields have no value.
struct CollectiveWords {
  CollectiveOp op = CollectiveOp::barrier;
  std::string_view sizes;
  std::optional<std::string_view> root;
  std::optional<std::string_view> members;
  std::optional<std::string_view> receives;
  std::optional<std::string_view> receive_address;

  /// False if `key` is no field that only collectives have.
  bool take_field(std::string_view key, std::string_view value);
};

/// Reads the collectives of one file.
class NativeCollectives {
 public:
  /// `world_size` is empty if the file has not given it. Throws BadRecord.
  CollectiveCall read(const CollectiveWords& words, Rank rank, std::optional<std::uint32_t> world_size);

 private:
  const Members& members_of(const CollectiveWords& words, std::optional<std::uint32_t> world_size);

  std::map<std::string, Members, std::less<>> known_members_;  ///< By their text.
};

/// All of a collective's line from its name on, except the fields that other events have too.
std::string native_collective_text(const CollectiveCall& call, const Members& world);

}  // namespace hcasim::traces
