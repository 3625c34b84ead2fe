#include "traces/formats/csv/dates.hpp"

#include <chrono>

namespace hcasim::traces {
namespace {

/// "YYYY-MM-DD" or "YYYY/MM/DD", as days since 1970.
std::optional<std::int64_t> to_days(std::string_view text) {
  if ((text[4] != '-' && text[4] != '/') || text[7] != text[4]) return std::nullopt;
  const std::optional<std::uint64_t> year = to_integer(text.substr(0, 4));
  const std::optional<std::uint64_t> month = to_integer(text.substr(5, 2));
  const std::optional<std::uint64_t> day = to_integer(text.substr(8, 2));
  if (!year || !month || !day) return std::nullopt;
  const std::chrono::year_month_day date{std::chrono::year(static_cast<int>(*year)),
                                         std::chrono::month(static_cast<unsigned>(*month)),
                                         std::chrono::day(static_cast<unsigned>(*day))};
  if (!date.ok()) return std::nullopt;
  return std::chrono::sys_days(date).time_since_epoch().count();
}

/// "Z", "+01", "+0100" or "-01:00", as minutes ahead of UTC.
std::optional<std::int64_t> to_zone_minutes(std::string_view zone) {
  if (is_one_of(zone, {"", "z", "utc"})) return 0;
  if ((zone[0] != '+' && zone[0] != '-') || zone.size() < 3) return std::nullopt;
  const std::string_view rest = zone.substr(zone.size() == 6 && zone[3] == ':' ? 4 : 3);
  const std::optional<std::uint64_t> hours = to_integer(zone.substr(1, 2));
  const std::optional<std::uint64_t> minutes = to_integer(rest.empty() ? "0" : rest);
  if (!hours || !minutes || *hours > 23 || *minutes > 59 || rest.size() == 1) return std::nullopt;
  return static_cast<std::int64_t>(*hours * 60 + *minutes) * (zone[0] == '-' ? -1 : 1);
}

}  // namespace

std::optional<Stamp> to_date_and_time(std::string_view text) {
  if (text.size() < std::string_view("YYYY-MM-DD HH:MM:SS").size()) return std::nullopt;
  const std::optional<std::int64_t> days = to_days(text.substr(0, 10));
  text.remove_prefix(11);
  const std::size_t zone_start = std::min(text.find_first_of("Zz+- "), text.size());
  const std::optional<Stamp> time = to_time_of_day(text.substr(0, zone_start));
  const std::optional<std::int64_t> ahead = to_zone_minutes(stripped(text.substr(zone_start)));
  if (!days || !time || !ahead) return std::nullopt;
  return *time + Stamp{*days * 24 * 60 - *ahead} * 60 * second.ps;
}

Time likely_time_unit(Stamp first) {
  for (const Time unit : {millisecond, microsecond, nanosecond}) {
    const Stamp seconds = first / (second.ps / unit.ps);
    if (seconds >= 946'684'800 && seconds < 4'102'444'800) return unit;
  }
  const bool windows_file_time = first >= 125'911'584'000'000'000 && first < 157'469'184'000'000'000;
  return windows_file_time ? Time::from_ns(100) : second;
}

}  // namespace hcasim::traces
