#include "traces/formats/dumpi/groups.hpp"

#include <algorithm>
#include <set>

namespace hcasim::traces {
namespace {

std::string_view dumpi_argument(const DumpiArguments& arguments, std::string_view name) {
  const auto found = arguments.find(name);
  return found == arguments.end() ? std::string_view() : found->second;
}

/// The positions in triples of first, last and stride. A bad triple gives one that no group has.
std::vector<std::int64_t> positions_in_ranges(const std::vector<std::int64_t>& triples,
                                              std::int64_t group_size) {
  std::vector<std::int64_t> positions;
  for (std::size_t i = 0; i + 2 < triples.size(); i += 3) {
    const std::int64_t first = triples[i];
    const std::int64_t last = triples[i + 1];
    const std::int64_t stride = std::clamp(triples[i + 2], -group_size, group_size);
    const bool in_group = std::min(first, last) >= 0 && std::max(first, last) < group_size;
    if (stride == 0 || !in_group || std::ssize(positions) > group_size) return {-1};
    for (std::int64_t at = first; stride > 0 ? at <= last : at >= last; at += stride) positions.push_back(at);
  }
  return positions;
}

std::optional<std::vector<Rank>> ranks_at(const std::vector<Rank>& group,
                                          const std::vector<std::int64_t>& positions) {
  std::vector<Rank> ranks;
  std::set<std::int64_t> taken;
  for (const std::int64_t position : positions) {
    if (position < 0 || position >= std::ssize(group) || !taken.insert(position).second) return std::nullopt;
    ranks.push_back(group[static_cast<std::size_t>(position)]);
  }
  return ranks;
}

std::vector<Rank> ranks_without(std::vector<Rank> group, const std::vector<Rank>& others) {
  const std::set<Rank> unwanted(others.begin(), others.end());
  std::erase_if(group, [&](Rank rank) { return unwanted.contains(rank); });
  return group;
}

std::optional<std::vector<Rank>> combined_groups(std::string_view name, std::vector<Rank> a,
                                                 const std::vector<Rank>& b) {
  if (name == "group_difference") return ranks_without(a, b);
  if (name == "group_intersection") return ranks_without(a, ranks_without(a, b));
  if (name != "group_union") return std::nullopt;
  for (const Rank rank : ranks_without(b, a)) a.push_back(rank);
  return a;
}

}  // namespace

std::optional<std::uint64_t> dumpi_handle(std::string_view value) {
  const std::optional<std::uint64_t> number = to_integer(take_word(value));
  if (is(stripped(value), "(mpi_comm_world)")) return world_handle;
  if (is(stripped(value), "(mpi_comm_self)")) return self_handle;
  return number < self_handle ? number : std::nullopt;
}

void DumpiGroups::take(std::string_view name, const DumpiArguments& arguments) {
  const auto handle = [&](std::string_view argument) {
    return dumpi_handle(dumpi_argument(arguments, argument));
  };
  const SharedCommunicator subject = communicators_.find(handle("comm"));
  if (const std::optional<std::uint64_t> made = handle("newcomm"); made && *made < self_handle) {
    communicators_.name(*made, new_communicator(name, arguments));
  } else if (const std::optional<std::uint64_t> made_group = handle("newgroup")) {
    groups_[*made_group] = new_group(name, arguments);
  } else if (const std::optional<std::uint64_t> group = handle("group"); group && name.ends_with("_group")) {
    groups_[*group] =
        name == "comm_group" && subject && subject->members ? Group(subject->members->ranks()) : Group();
  } else if (subject && name == "comm_free") {
    communicators_.forget(handle("comm").value());
  } else if (subject && name == "comm_rank") {
    // The library may have renumbered the ranks of a grid.
    const std::vector<std::int64_t> answer = listed_numbers(dumpi_argument(arguments, "rank"));
    if (answer.size() == 1 && !communicators_.agrees(*subject, answer[0])) subject->members.reset();
  }
}

SharedCommunicator DumpiGroups::new_communicator(std::string_view name, const DumpiArguments& arguments) {
  const auto numbers = [&](std::string_view argument) {
    return listed_numbers(dumpi_argument(arguments, argument));
  };
  const SharedCommunicator parent = communicators_.find(
      dumpi_handle(dumpi_argument(arguments, arguments.contains("oldcomm") ? "oldcomm" : "comm")));
  if (name == "comm_dup") return MpiCommunicators::duplicate(parent);
  if (name == "cart_create") return MpiCommunicators::cartesian(parent, numbers("dims"));
  if (name == "graph_create") return MpiCommunicators::cartesian(parent, numbers("nodes"));
  if (name == "cart_sub") return communicators_.slice(parent, numbers("remain_dims"));
  if (name == "comm_split") {
    return communicators_.split(parent, signed_field(dumpi_argument(arguments, "color"), "a colour"),
                                signed_field(dumpi_argument(arguments, "key"), "a key"));
  }
  if (name != "comm_create") return nullptr;
  const Group group = group_named(dumpi_argument(arguments, "group"));
  return MpiCommunicators::with_members(parent, group ? std::optional(Members(*group)) : std::nullopt);
}

DumpiGroups::Group DumpiGroups::new_group(std::string_view name, const DumpiArguments& arguments) const {
  const Group first = group_named(dumpi_argument(arguments, "group1"));
  const Group other = group_named(dumpi_argument(arguments, "group2"));
  if (first && other) return combined_groups(name, *first, *other);

  const Group old = group_named(dumpi_argument(arguments, "group"));
  const bool by_ranges = name.starts_with("group_range_");
  const auto listed = arguments.find(by_ranges ? "ranges" : "ranks");
  if (!old || listed == arguments.end()) return std::nullopt;
  const std::vector<std::int64_t> numbers = listed_numbers(listed->second);
  Group chosen = ranks_at(*old, by_ranges ? positions_in_ranges(numbers, std::ssize(*old)) : numbers);
  if (chosen && name.ends_with("_excl")) return ranks_without(*old, *chosen);
  return chosen;
}

DumpiGroups::Group DumpiGroups::group_named(std::string_view value) const {
  if (contains(value, "mpi_group_empty")) return std::vector<Rank>{};
  const std::optional<std::uint64_t> handle = dumpi_handle(value);
  const auto found = handle ? groups_.find(*handle) : groups_.end();
  return found == groups_.end() ? std::nullopt : found->second;
}

}  // namespace hcasim::traces
