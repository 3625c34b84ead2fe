#include "firmware_cmds/cost.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "base/text.hpp"
#include "firmware_cmds/command.hpp"

namespace hcasim {
namespace {

constexpr Time longest_command = Time::from_seconds(10);

/// "8:10us+64:20us", where a size such as 32KiB may stand for its number of pages.
std::vector<CommandCost::Point> parse_cost_table(std::string_view text, const Location& where) {
  std::vector<CommandCost::Point> points;
  if (text.empty() || equal_ignoring_case(text, "none")) return points;
  std::string terms(text);
  std::replace(terms.begin(), terms.end(), ',', '+');
  for (const std::string& term : split(terms, '+')) {
    const std::vector<std::string> pair = split(term, ':');
    if (pair.size() != 2) throw InputError(where, term, "ENTRIES:TIME or SIZE:TIME, as in 8:10us+1MiB:40us");
    const bool is_size = lower_case(pair[0]).ends_with('b');
    const double entries = is_size ? static_cast<double>(parse_size(pair[0], where)) / page_size
                                   : static_cast<double>(parse_count(pair[0], where));
    if (!points.empty() && entries <= points.back().entries)
      throw InputError(where, term, "sizes in rising order");
    points.push_back({entries, parse_time(pair[1], where)});
    if (points.back().time > longest_command) throw InputError(where, term, "a time of at most 10s");
  }
  return points;
}

/// Flat before the first point; past the last one it keeps the last slope.
double interpolate(const std::vector<CommandCost::Point>& table, double entries) {
  if (table.size() == 1 || entries <= table.front().entries)
    return static_cast<double>(table.front().time.ps);
  const auto upper =
      std::partition_point(table.begin() + 1, table.end() - 1,
                           [&](const CommandCost::Point& point) { return point.entries < entries; });
  const CommandCost::Point& lower = *(upper - 1);
  const double slope = static_cast<double>((upper->time - lower.time).ps) / (upper->entries - lower.entries);
  return static_cast<double>(lower.time.ps) + slope * (entries - lower.entries);
}

}  // namespace

Time CommandCost::draw(std::uint64_t entries, Random& random) const {
  const auto count = static_cast<double>(entries);
  const double fixed = table.empty()
                           ? static_cast<double>(base.ps) + static_cast<double>(per_entry.ps) * count
                           : interpolate(table, count);
  return Time::from_ps(std::clamp(fixed + tail.draw(random), 0.0, static_cast<double>(longest_command.ps)));
}

std::vector<CommandCost> read_command_costs(ParamReader& p) {
  std::vector<CommandCost> costs;
  for (const FirmwareCommand& command : firmware_commands()) {
    const auto name = [&](std::string_view part) {
      return fmt::format("firmware.{}.{}", name_of(command.opcode), part);
    };
    CommandCost& cost = costs.emplace_back();
    cost.base = p.time(name("base"), "Firmware time of each call");
    if (command.entries != nullptr) {
      cost.per_entry = p.time(name("per_entry"), fmt::format("Further time for each {}", command.entry_name));
      cost.table = parse_cost_table(
          p.text(name("table"), "Time by size, in place of base and per_entry: 8:10us+1MiB:40us, or none",
                 [](std::string_view text, const Location& where) { parse_cost_table(text, where); }),
          {});
    }
    cost.tail = p.distribution(name("tail"), "Random time added to each call", Dimension::time,
                               static_cast<double>(longest_command.ps));
  }
  return costs;
}

}  // namespace hcasim
