#include <fmt/core.h>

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
      if (*version == Version) return;
      throw InputError({sink().file().name, sink().line()}, line,
                       fmt::format("'fio version {} iolog'", Version));
    }
    std::string_view rest = line;
    const Time unit = sink().time_unit(microsecond);
    if (Version == 3) clock_ = time_field(take_word(rest), unit, "a time in microseconds");
    const std::string_view last = take_last_word(rest);
    if (is_one_of(last, {"add", "open", "close"}) && !rest.empty()) return;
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
  }

  bool resembles_record(std::string_view line) const override {
    std::string_view rest = line;
    const std::string_view first = take_word(rest);
    const std::string_view next = take_word(rest);
    return LineParser::resembles_record(line) || first.starts_with('/') || next.starts_with('/') ||
           to_direction(Version == 2 ? next : first_word(rest));
  }

 private:
  Stamp clock_ = 0;
};

}  // namespace

Format fio_iolog2_format() {
  return {.about = {"fio-iolog2", "fio's I/O log, without times", "srp"},
          .takes_time_unit = true,
          .claims_line = [](std::string_view line) { return iolog_version(line) == 2U; },
          .make_parser = new_parser<IologParser<2>>};
}

Format fio_iolog3_format() {
  return {.about = {"fio-iolog3", "fio's I/O log, with times", "srp"},
          .takes_time_unit = true,
          .claims_line = [](std::string_view line) { return iolog_version(line) == 3U; },
          .make_parser = new_parser<IologParser<3>>};
}

}  // namespace hcasim::traces
