#include "traces/reading/origins.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "base/error.hpp"
#include "base/text.hpp"
#include "traces/limits.hpp"

namespace hcasim::traces {
namespace {

constexpr std::size_t most_names_offered = 20;

template <typename Names>
bool filter_matches(const std::vector<std::string>& wanted, std::string_view name, Names& seen) {
  if (wanted.empty()) return true;
  if (name.empty()) return false;
  if (seen.size() < most_names_offered && !seen.contains(name)) seen.emplace(name);
  // Tools write a device as 8,0 or as 8:0.
  const auto alike = [](char a, char b) {
    return a == b || (a == ':' && b == ',') || (a == ',' && b == ':');
  };
  return std::any_of(wanted.begin(), wanted.end(), [&](const std::string& entry) {
    return std::equal(entry.begin(), entry.end(), name.begin(), name.end(), alike);
  });
}

}  // namespace

bool Origins::matches_filters(const Origin& origin) {
  const bool device = filter_matches(input_.devices, origin.device, devices_seen_);
  const bool process = filter_matches(input_.processes, origin.process_id, processes_seen_) ||
                       filter_matches(input_.processes, origin.process_name, processes_seen_);
  return filter_matches(input_.ranks, origin.rank, ranks_seen_) && device && process;
}

void Origins::number(const Origin& origin, Event& event) {
  key_.clear();
  key_ += origin.stream;
  if (!origin.space.empty()) (key_ += '\n') += origin.space;
  auto found = streams_.find(key_);
  if (found == streams_.end()) {
    constexpr std::size_t longest_key = 1024;
    if (streams_.size() == max_trace_streams || key_.size() > longest_key) {
      throw InputError(
          {input_.shown_name()},
          fmt::format("more streams than the limit of {}, or a name of more than {} bytes for one",
                      max_trace_streams, longest_key));
    }
    const std::uint32_t process =
        spaces_.try_emplace(std::string(origin.space), spaces_.size()).first->second;
    if (process == ranks_.size()) ranks_.push_back(origin.world_rank);
    found = streams_.emplace(key_, Numbers{static_cast<std::uint32_t>(streams_.size()), process}).first;
  }
  event.stream = found->second.stream;
  event.process = found->second.process;
}

std::string Origins::alternatives() const {
  std::string text;
  const auto describe = [&](const std::vector<std::string>& wanted, std::string_view kind,
                            const Names& seen) {
    if (wanted.empty()) return;
    std::vector<std::string> quoted;
    // What the user has already asked for is no alternative.
    for (const std::string& name : seen) {
      if (std::find(wanted.begin(), wanted.end(), name) == wanted.end()) quoted.push_back(quote(name));
    }
    if (quoted.empty() && !seen.empty()) return;
    text += seen.empty() ? fmt::format("; its records name no {}", kind)
                         : fmt::format("; --{} could be {}", kind, join(quoted, ", "));
  };
  describe(input_.devices, "device", devices_seen_);
  describe(input_.processes, "process", processes_seen_);
  describe(input_.ranks, "rank", ranks_seen_);
  return text;
}

}  // namespace hcasim::traces
