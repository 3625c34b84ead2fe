#include "traces/formats/csv/dates.hpp"

#include <fmt/core.h>

#include <array>
#include <chrono>
#include <ctime>

#include "base/text.hpp"

namespace hcasim::traces {
namespace {

/// The days since 1970, if one of the patterns of `strptime` fits.
std::optional<std::int64_t> to_days(std::string_view date, std::initializer_list<const char*> patterns) {
  const std::string text(date);
  for (const char* pattern : patterns) {
    std::tm fields{};
    if (::strptime(text.c_str(), pattern, &fields) != text.c_str() + text.size()) continue;
    const int year = 1900 + fields.tm_year;
    const std::chrono::year_month_day day = std::chrono::year(year) / (fields.tm_mon + 1) / fields.tm_mday;
    // A year of two digits is for the patterns with %y.
    if (day.ok() && year >= 100) return std::chrono::sys_days(day).time_since_epoch().count();
  }
  return std::nullopt;
}

/// Spreadsheets count days from the end of 1899, and save that number where a cell has lost its format.
constexpr std::int64_t spreadsheet_day_of_1970 = 25'569;

std::optional<std::int64_t> to_days_if_order_is_plain(std::string_view date) {
  if (const std::optional<std::uint64_t> day = to_integer(date); day && is_spreadsheet_day(*day))
    return static_cast<std::int64_t>(*day) - spreadsheet_day_of_1970;
  return to_days(date, {"%Y-%m-%d", "%Y/%m/%d", "%Y.%m.%d", "%Y%m%d", "%d.%m.%Y", "%d.%m.%y", "%d %b %Y",
                        "%d-%b-%Y", "%d-%b-%y", "%b %d, %Y", "%b %d %Y", "%a, %b %d, %Y", "%a, %d %b %Y"});
}

std::optional<std::int64_t> to_days_in_order(std::string_view date, DateOrder order) {
  if (order == DateOrder::day_first) return to_days(date, {"%d/%m/%Y", "%d/%m/%y", "%d-%m-%Y", "%d-%m-%y"});
  return to_days(date, {"%m/%d/%Y", "%m/%d/%y", "%m-%d-%Y", "%m-%d-%y"});
}

/// What the dates of a column say about their order.
class DateOrderSurvey {
 public:
  void add(std::string_view date) {
    if (date == latest_) return;
    latest_ = date;
    const std::optional<std::int64_t> by_month = to_days_in_order(date, DateOrder::month_first);
    const std::optional<std::int64_t> by_day = to_days_in_order(date, DateOrder::day_first);
    if (by_month && by_day) {
      if (!first_) first_ = {*by_month, *by_day};
      const std::int64_t since_first_by_month = *by_month - first_->first;
      const std::int64_t since_first_by_day = *by_day - first_->second;
      if (since_first_by_month != since_first_by_day && telling_date_.empty()) telling_date_ = date;
      reach_by_month_ = std::max(reach_by_month_, std::abs(since_first_by_month));
      reach_by_day_ = std::max(reach_by_day_, std::abs(since_first_by_day));
    } else if (by_month || by_day) {
      certain_ = by_month ? DateOrder::month_first : DateOrder::day_first;
    }
  }

  bool is_certain() const { return certain_.has_value(); }
  /// Failing a certain one, that which makes the trace shorter.
  DateOrder likeliest() const {
    return certain_.value_or(reach_by_day_ < reach_by_month_ ? DateOrder::day_first : DateOrder::month_first);
  }
  /// The first date whose distance from the start depends on the order; empty if there is none.
  const std::string& telling_date() const { return telling_date_; }

 private:
  std::optional<DateOrder> certain_;
  std::string latest_;
  std::string telling_date_;
  std::optional<std::pair<std::int64_t, std::int64_t>> first_;
  std::int64_t reach_by_month_ = 0;
  std::int64_t reach_by_day_ = 0;
};

/// "Z", "+01", "+0100" or "-01:00", as minutes ahead of UTC.
std::optional<std::int64_t> to_zone_minutes(std::string_view zone) {
  if (is_one_of(zone, {"", "z", "utc", "gmt"})) return 0;
  const std::string text(zone);
  std::tm fields{};
  if (::strptime(text.c_str(), "%z", &fields) != text.c_str() + text.size()) return std::nullopt;
  const std::chrono::seconds ahead(fields.tm_gmtoff);
  return std::chrono::abs(ahead) < std::chrono::days(1) ? std::optional(ahead.count() / 60) : std::nullopt;
}

/// Removes "AM" or "PM" from the start of `rest`, and returns the hours that it adds.
std::optional<std::uint64_t> take_half_of_day(std::string_view& rest) {
  for (const std::string_view unbreakable_blank : {"\u00A0", "\u202F"}) {
    if (rest.starts_with(unbreakable_blank)) rest.remove_prefix(unbreakable_blank.size());
  }
  if (!is_one_of(first_word(rest), {"am", "a.m.", "pm", "p.m."})) return std::nullopt;
  return begins(take_word(rest), "p") ? 12 : 0;
}

}  // namespace

std::optional<WrittenTime> to_written_time(std::string_view cell) {
  const std::size_t colon = cell.find(':');
  if (colon == std::string_view::npos) return WrittenTime{.date = cell};
  std::size_t start = colon;
  while (start > 0 && is_digit(cell[start - 1])) --start;
  std::size_t end = colon;
  while (end < cell.size() &&
         (is_digit(cell[end]) || cell[end] == ':' || cell[end] == '.' || cell[end] == ','))
    ++end;
  std::string_view date = cell.substr(0, start);
  while (!date.empty() && !is_digit(date.back())) date.remove_suffix(1);
  if (date.empty() && start > 0) return std::nullopt;

  std::string_view clock = cell.substr(start, end - start);
  std::string_view rest = stripped(cell.substr(end));
  const std::optional<std::uint64_t> half_of_day = rest.empty() ? std::nullopt : take_half_of_day(rest);
  std::string completed;
  // On its own, 12:30 could as well be minutes and seconds.
  const bool lacks_seconds = clock.rfind(':') == colon - start && (!date.empty() || half_of_day);
  if (lacks_seconds || clock.find(',') != std::string_view::npos) {
    completed.assign(clock).append(lacks_seconds ? ":00" : "");
    std::replace(completed.begin(), completed.end(), ',', '.');
    clock = completed;
  }
  std::optional<Stamp> time = to_time_of_day(clock);
  const std::optional<std::int64_t> ahead = to_zone_minutes(stripped(rest));
  if (!time || !ahead) return std::nullopt;
  constexpr Stamp hour = Time::from_seconds(3600).ps;
  if (half_of_day) {
    if (*time >= 13 * hour) return std::nullopt;
    time = *time % (12 * hour) + *half_of_day * hour;
  }
  return WrittenTime{date, *time - Stamp{*ahead} * 60 * second.ps};
}

bool is_date(std::string_view text) {
  return to_days_if_order_is_plain(text) || to_days_in_order(text, DateOrder::month_first) ||
         to_days_in_order(text, DateOrder::day_first);
}

std::optional<Stamp> DateColumn::midnight(std::string_view date, const ColumnPlace& place) {
  if (date == latest_date_) return latest_midnight_;
  std::optional<std::int64_t> days = to_days_if_order_is_plain(date);
  if (!days && is_date(date)) {
    if (!order_) order_ = surveyed_order(place);
    days = to_days_in_order(date, *order_);
  }
  latest_date_ = date;
  latest_midnight_ = days ? std::optional(Stamp{*days} * Time::from_seconds(86'400).ps) : std::nullopt;
  return latest_midnight_;
}

DateOrder DateColumn::surveyed_order(const ColumnPlace& place) {
  Recording& recording = sink_.recording();
  if (const DateOrder* known = std::any_cast<DateOrder>(&recording.format_state)) return *known;
  DateOrderSurvey survey;
  for (const TraceFile& file : recording.files) {
    if (survey.is_certain()) break;
    scan_column(file, place, [&](std::string_view cell) {
      if (const std::optional<WrittenTime> written = to_written_time(cell)) survey.add(written->date);
      return !survey.is_certain();
    });
  }
  const DateOrder order = survey.likeliest();
  if (!survey.is_certain() && !survey.telling_date().empty()) {
    sink_.warn(
        fmt::format("the date {} could start with the day or the month, and is read with the {} first; "
                    "--columns dates=dmy or dates=mdy chooses",
                    quote(survey.telling_date()), order == DateOrder::day_first ? "day" : "month"));
  }
  recording.format_state = order;
  return order;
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
