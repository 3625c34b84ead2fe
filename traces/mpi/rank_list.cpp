#include "traces/mpi/rank_list.hpp"

#include <fmt/core.h>

#include <unordered_set>

#include "traces/reading/fields.hpp"

namespace hcasim::traces {

std::string rank_list_text(std::span<const Rank> ranks) {
  std::string text;
  for (std::size_t first = 0; first < ranks.size();) {
    std::size_t last = first;
    while (last + 1 < ranks.size() && ranks[last + 1] == ranks[last] + 1) ++last;
    text += fmt::format("{}{}", first == 0 ? "" : ",", ranks[first]);
    if (last > first) text += fmt::format("-{}", ranks[last]);
    first = last + 1;
  }
  return text;
}

Rank read_rank(std::string_view text, std::uint32_t world_size, std::string_view role) {
  const std::optional<std::uint64_t> rank = to_integer(text);
  if (!rank || *rank >= world_size)
    bad_field(text, fmt::format("a rank from 0 to {} for {}", world_size - 1, role));
  return static_cast<Rank>(*rank);
}

Members read_rank_list(std::string_view text, std::uint32_t world_size) {
  std::vector<Rank> ranks;
  std::unordered_set<Rank> listed;
  do {
    const std::string_view piece = take_until(text, ',');
    const std::size_t dash = piece.find('-', 1);
    const Rank first = read_rank(piece.substr(0, dash), world_size, "a member");
    const Rank last =
        dash == std::string_view::npos ? first : read_rank(piece.substr(dash + 1), world_size, "a member");
    if (last < first) bad_field(piece, "a rising range of members, such as 0-3");
    for (Rank rank = first; rank <= last; ++rank) {
      if (!listed.insert(rank).second)
        throw BadRecord(fmt::format("found rank {} twice among the members, expected it once", rank));
      ranks.push_back(rank);
    }
  } while (!text.empty());
  return Members(std::move(ranks));
}

}  // namespace hcasim::traces
