#include "traces/formats/mpi_calls/communicators.hpp"

#include "traces/formats/mpi_calls/splits.hpp"
#include "traces/limits.hpp"

namespace hcasim::traces {
namespace {

/// Whether two cells of a grid, numbered row by row, differ only in the dimensions that are kept.
bool in_one_slice(std::int64_t a, std::int64_t b, const std::vector<std::int64_t>& grid,
                  const std::vector<std::int64_t>& kept) {
  for (std::size_t dimension = grid.size(); dimension-- > 0;) {
    if (kept[dimension] == 0 && a % grid[dimension] != b % grid[dimension]) return false;
    a /= grid[dimension];
    b /= grid[dimension];
  }
  return true;
}

}  // namespace

MpiCommunicators::MpiCommunicators(Sink& sink) : sink_(sink) {
  name(world_handle, std::make_shared<KnownCommunicator>());
  const std::uint64_t in_name = to_integer(number_in_name(sink.file())).value_or(0);
  introduce(static_cast<std::int64_t>(in_name), std::nullopt);
}

void MpiCommunicators::introduce(std::optional<std::int64_t> rank, std::optional<std::int64_t> world_size) {
  if (rank && *rank >= 0 && *rank < max_ranks) {
    rank_ = static_cast<Rank>(*rank);
    const auto self = std::make_shared<KnownCommunicator>();
    self->id = child_communicator_id(Communicator::world_id, self_handle);
    self->members = Members({*rank_});
    name(self_handle, self);
  }
  if (world_size && *world_size > 0 && *world_size <= max_ranks) {
    const auto size = static_cast<std::uint32_t>(*world_size);
    handles_.at(world_handle)->members = Members::first(size);
    sink_.recording().world_size = std::max(sink_.recording().world_size, size);
  }
}

bool MpiCommunicators::agrees(const Communicator& communicator, std::int64_t number) const {
  return !communicator.members || communicator.world_rank(number) == rank_;
}

SharedCommunicator MpiCommunicators::find(std::optional<std::uint64_t> handle) const {
  const auto found = handle ? handles_.find(*handle) : handles_.end();
  return found == handles_.end() ? nullptr : found->second;
}

SharedCommunicator MpiCommunicators::with_members(const SharedCommunicator& parent,
                                                  std::optional<Members> members) {
  if (!parent) return nullptr;
  // All members of a communicator make its children in the same order.
  auto child = std::make_shared<KnownCommunicator>();
  child->id = child_communicator_id(parent->id, ++parent->children);
  child->members = std::move(members);
  return child;
}

SharedCommunicator MpiCommunicators::duplicate(const SharedCommunicator& parent) {
  if (!parent) return nullptr;
  SharedCommunicator child = with_members(parent, parent->members);
  child->grid = parent->grid;
  return child;
}

SharedCommunicator MpiCommunicators::cartesian(const SharedCommunicator& parent,
                                               const std::vector<std::int64_t>& grid) {
  SharedCommunicator child = with_members(parent, std::nullopt);
  if (!child || !parent->members || grid.empty()) return child;
  const std::vector<Rank>& ranks = parent->members->ranks();
  std::int64_t cells = 1;
  for (const std::int64_t extent : grid) {
    if (extent <= 0 || extent > std::ssize(ranks) / cells) return child;
    cells *= extent;
  }
  child->members = Members({ranks.begin(), ranks.begin() + cells});
  child->grid = grid;
  return child;
}

SharedCommunicator MpiCommunicators::slice(const SharedCommunicator& parent,
                                           const std::vector<std::int64_t>& kept) const {
  SharedCommunicator child = with_members(parent, std::nullopt);
  if (!child || !parent->members || !rank_ || kept.empty() || kept.size() != parent->grid.size())
    return child;
  const std::optional<std::uint32_t> own_cell = parent->members->position_of(*rank_);
  if (!own_cell) return child;
  std::vector<Rank> ranks;
  for (std::uint32_t cell = 0; cell < parent->members->size(); ++cell) {
    if (in_one_slice(cell, *own_cell, parent->grid, kept)) ranks.push_back((*parent->members)[cell]);
  }
  child->members = Members(std::move(ranks));
  for (std::size_t dimension = 0; dimension < kept.size(); ++dimension) {
    if (kept[dimension] != 0) child->grid.push_back(parent->grid[dimension]);
  }
  return child;
}

SharedCommunicator MpiCommunicators::split(const SharedCommunicator& parent, std::int64_t colour,
                                           std::int64_t key) {
  SharedCommunicator child = with_members(parent, std::nullopt);
  if (child && rank_)
    child->members = members_of_split(sink_.recording(), {child->id, *rank_, colour, key}, parent->members);
  return child;
}

}  // namespace hcasim::traces
