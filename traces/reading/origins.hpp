#pragma once

#include <cstdint>
#include <set>
#include <string>
#include <string_view>
#include <unordered_map>
#include <vector>

#include "traces/event.hpp"
#include "traces/trace.hpp"

namespace hcasim::traces {

/// Where a record comes from, in the recording's own words. What a format lacks stays empty.
struct Origin {
  std::string_view stream;  ///< Its name within the address space.
  std::string_view space;
  // For the filters. `--process` takes the id or the name.
  std::string_view device;
  std::string_view process_id;
  std::string_view process_name;
  std::string_view rank;
  /// What peers call the process. Its first record decides.
  std::optional<Rank> world_rank;
};

inline Origin device_origin(std::string_view device) { return {.stream = device, .device = device}; }

/// Filters origins, and numbers those that pass.
class Origins {
 public:
  explicit Origins(const TraceInput& input) : input_(input) {}

  bool passes(const Origin& origin) {
    const bool has_filters = !input_.devices.empty() || !input_.processes.empty() || !input_.ranks.empty();
    return !has_filters || matches_filters(origin);
  }
  /// Sets the event's stream and process.
  void number(const Origin& origin, Event& event);
  std::optional<Rank> rank_of(std::uint32_t process) const { return ranks_[process]; }
  /// What the filters could have matched, for when they matched nothing.
  std::string alternatives() const;

 private:
  struct Numbers {
    std::uint32_t stream = 0;
    std::uint32_t process = 0;
  };
  using Names = std::set<std::string, std::less<>>;

  bool matches_filters(const Origin& origin);

  const TraceInput& input_;
  std::string key_;
  std::unordered_map<std::string, Numbers> streams_;
  std::unordered_map<std::string, std::uint32_t> spaces_;
  std::vector<std::optional<Rank>> ranks_;  ///< By process.
  Names devices_seen_;
  Names processes_seen_;
  Names ranks_seen_;
};

}  // namespace hcasim::traces
