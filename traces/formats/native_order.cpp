#include "traces/formats/native_order.hpp"

#include <deque>

#include "traces/input/line_reader.hpp"
#include "traces/limits.hpp"

namespace hcasim::traces {

Stamp read_native_time(std::string_view word, Stamp previous) {
  const bool relative = word.starts_with('+');
  const Stamp written =
      time_with_unit(word.substr(relative ? 1 : 0), std::nullopt,
                     "a time with its unit, such as 12us or +3ms; or preset, pace, ranks or note");
  return relative ? previous + written : written;
}

std::size_t records_to_sort(Sink& sink) {
  const std::size_t usual_window = reorder_window / sink.recording().files.size();
  std::deque<Stamp> latest_so_far;  // At each event of the last window.
  std::size_t events = 0;
  std::size_t last_straggler = 0;
  Stamp stamp = 0;
  LineReader lines(sink.file());
  for (std::string_view line; events < widest_reorder_window && lines.next(line);) {
    const std::string_view word = first_word(line);
    if (word.empty() || !(is_digit(word.front()) || word.front() == '+' || word.front() == '.')) continue;
    try {
      stamp = read_native_time(word, stamp);
    } catch (const BadRecord&) {
      continue;  // The parser reports it.
    }
    ++events;
    if (latest_so_far.size() == usual_window) {
      if (stamp < latest_so_far.front()) last_straggler = events;
      latest_so_far.pop_front();
    }
    latest_so_far.push_back(latest_so_far.empty() ? stamp : std::max(stamp, latest_so_far.back()));
  }
  return last_straggler;
}

}  // namespace hcasim::traces
