#include "traces/mpi/collective_call.hpp"

#include <algorithm>
#include <array>
#include <numeric>

#include "traces/reading/words.hpp"
#include "traces/stable_hash.hpp"

namespace hcasim {
namespace {

/// In the order of CollectiveOp.
constexpr std::array<std::string_view, 16> collective_names{
    "barrier",  "bcast",     "reduce",         "allreduce",
    "scan",     "exscan",    "gather",         "gatherv",
    "scatter",  "scatterv",  "allgather",      "allgatherv",
    "alltoall", "alltoallv", "reduce_scatter", "reduce_scatter_block"};

}  // namespace

Members::Members(std::vector<Rank> ranks) {
  std::uint64_t hash = 0;
  for (const Rank rank : ranks) hash = fold_hash(hash, {rank});
  list_ = std::make_shared<const List>(List{std::move(ranks), hash});
}

Members Members::first(std::uint32_t count) {
  std::vector<Rank> ranks(count);
  std::iota(ranks.begin(), ranks.end(), 0);
  return Members(std::move(ranks));
}

std::optional<std::uint32_t> Members::position_of(Rank rank) const {
  if (rank < size() && ranks()[rank] == rank) return rank;  // As in the world, which needs no search.
  const auto found = std::find(ranks().begin(), ranks().end(), rank);
  if (found == ranks().end()) return std::nullopt;
  return static_cast<std::uint32_t>(found - ranks().begin());
}

std::string_view collective_name(CollectiveOp op) {
  return collective_names.at(static_cast<std::size_t>(op));
}

std::optional<CollectiveOp> collective_named(std::string_view name) {
  for (std::size_t i = 0; i < collective_names.size(); ++i) {
    if (traces::is(name, collective_names[i])) return static_cast<CollectiveOp>(i);
  }
  return std::nullopt;
}

bool has_root(CollectiveOp op) {
  using enum CollectiveOp;
  return op == bcast || op == reduce || op == gather || op == gatherv || op == scatter || op == scatterv;
}

bool lists_sizes(CollectiveOp op, bool is_root) {
  using enum CollectiveOp;
  if (op == gatherv || op == scatterv) return is_root;
  return op == allgatherv || op == alltoallv || op == reduce_scatter;
}

}  // namespace hcasim
