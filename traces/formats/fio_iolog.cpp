#include <fmt/core.h>

#include <utility>

#include "traces/formats/common/row.hpp"
#include "traces/formats/formats.hpp"

namespace hcasim::traces {
namespace {

/// File names may hold blanks, so a line is read from its end.
std::string_view take_last_word(std::string_view& rest) {
  std::size_t first = rest.size();
  while (first > 0 && !is_blank(rest[first - 1])) --first;
  const std::string_view word = rest.substr(first);
  rest = stripped(rest.substr(0, first));
  return word;
}

std::optional<std::uint64_t> iolog_version(std::string_view line) {
  if (!is(take_word(line), "fio") || !is(take_word(line), "version")) return std::nullopt;
  const std::string_view version = take_word(line);
  return is(stripped(line), "iolog") ? to_integer(version) : std::nullopt;
}

template <unsigned Version>
class IologParser final : public LineParser {
 public:
  using LineParser::LineParser;

  void parse(std::string_view line) override {
    if (const std::optional<std::uint64_t> version = iolog_version(line)) {
      if (*version == Version) return begin_run();
      throw InputError({sink().file().name, sink().line()}, line,
                       fmt::format("'fio version {} iolog'", Version));
    }
    std::string_view rest = line;
    const Time unit = sink().time_unit(microsecond);
    if (Version == 3) clock_ = run_start_ + time_field(take_word(rest), unit, "a time in microseconds");
    const std::string_view last = take_last_word(rest);
    if (is_one_of(last, {"add", "open", "close"}) && !rest.empty()) return extend_run();
    const std::string_view offset_text = take_last_word(rest);
    const std::string_view action = take_last_word(rest);
    if (rest.empty()) bad_field(line, "FILE add|open|close, or FILE ACTION OFFSET LENGTH");

    const std::uint64_t offset = integer_field(offset_text, "an offset in bytes");
    const std::uint64_t length = integer_field(last, "a length in bytes");
    if (is(action, "read") || is(action, "write")) {
      sink().io(clock_, device_origin(rest), direction_field(action), length);
    } else if (is(action, "trim")) {
      sink().skip("discards");
    } else if (is_one_of(action, {"sync", "datasync", "sync_file_range"})) {
      sink().skip("flushes");
    } else if (Version == 2 && is(action, "wait")) {
      clock_ += as_duration(Stamp{offset} * unit.ps).ps;
    } else {
      bad_field(action, Version == 2 ? "read, write, trim, sync, datasync or wait"
                                     : "read, write, trim, sync or datasync");
    }
    extend_run();
  }

  bool resembles_record(std::string_view line) const override {
    std::string_view rest = line;
    const std::string_view first = take_word(rest);
    const std::string_view next = take_word(rest);
    return LineParser::resembles_record(line) || first.starts_with('/') || next.starts_with('/') ||
           to_direction(Version == 2 ? next : first_word(rest));
  }

 private:
  void extend_run() { run_end_ = std::max(run_end_.value_or(0), clock_); }

  /// fio appends to a log that is already there, and its clock starts again.
  void begin_run() {
    if (!run_end_) return;
    run_start_ = *std::exchange(run_end_, std::nullopt);
    sink().recording().warn({sink().file().name, sink().line()},
                            "another run of fio begins here, and is replayed after the one before");
  }

  Stamp clock_ = 0;
  Stamp run_start_ = 0;
  std::optional<Stamp> run_end_;  ///< Empty until the run's first record.
};

/// "[TIME] FILE ACTION OFFSET LENGTH", by which an excerpt without the version line is known.
template <unsigned Version>
bool resembles_iolog(std::string_view line) {
  const bool moves_data = to_integer(take_last_word(line)) && to_integer(take_last_word(line)) &&
                          is_one_of(take_last_word(line), {"read", "write"});
  const std::string_view first = take_word(line);
  const bool timed = to_integer(first) && !line.empty();
  return moves_data && !first.empty() && timed == (Version == 3);
}

}  // namespace

Format fio_iolog2_format() {
  return {.about = {"fio-iolog2", "fio's I/O log, without times", "srp"},
          .takes_time_unit = true,
          .claims_line = [](std::string_view line) { return iolog_version(line) == 2U; },
          .resembles_line = resembles_iolog<2>,
          .make_parser = new_parser<IologParser<2>>};
}

Format fio_iolog3_format() {
  return {.about = {"fio-iolog3", "fio's I/O log, with times", "srp"},
          .takes_time_unit = true,
          .claims_line = [](std::string_view line) { return iolog_version(line) == 3U; },
          .resembles_line = resembles_iolog<3>,
          .make_parser = new_parser<IologParser<3>>};
}

}  // namespace hcasim::traces
