#include "traces/mpi/communicator.hpp"

#include "traces/limits.hpp"
#include "traces/stable_hash.hpp"

namespace hcasim {

std::optional<Rank> Communicator::world_rank(std::int64_t number) const {
  if (number < 0 || number >= max_ranks) return std::nullopt;
  const auto position = static_cast<std::uint32_t>(number);
  if (id == world_id) return position;
  if (!members || position >= members->size()) return std::nullopt;
  return (*members)[position];
}

std::uint32_t child_communicator_id(std::uint32_t parent, std::uint64_t which) {
  const std::uint64_t hash = fold_hash(0, {parent, which});
  const auto id = static_cast<std::uint32_t>(hash ^ hash >> 32);
  return id == Communicator::world_id ? 1 : id;
}

}  // namespace hcasim
