#pragma once

#include <functional>
#include <memory>
#include <optional>
#include <span>
#include <string_view>

#include "traces/reading/sink.hpp"
#include "traces/trace.hpp"

namespace hcasim::traces {

/// Reads one file into a Sink.
class Reader {
 public:
  virtual ~Reader() = default;

  /// Reads a little more; false at the end.
  virtual bool advance() = 0;
};

/// The grammar of a text format. `parse` never sees comments, blank rows or blanks around a line.
class LineParser {
 public:
  explicit LineParser(Sink& sink) : sink_(sink) {}
  virtual ~LineParser() = default;

  /// Throws BadRecord.
  virtual void parse(std::string_view line) = 0;
  /// For a line that starts with `#`: takes it and returns true, if it is a record all the same.
  virtual bool parse_if_no_comment(std::string_view /*line*/) { return false; }
  /// What stands between the cells, if the format is a table whose quoted cells may hold line breaks.
  virtual std::optional<char> cell_separator() const { return std::nullopt; }
  /// Whether a line that `parse` refused is a damaged record, and so cannot be a title or a trailer.
  /// By default it is if it has many numbers.
  virtual bool resembles_record(std::string_view line) const;
  /// Whether a program writes the format, so that a missing last line end is a sign of a cut.
  virtual bool always_ends_lines() const { return true; }
  /// The file has ended. Throws BadRecord if it did so within a record.
  virtual void finish() {}

 protected:
  Sink& sink() const { return sink_; }

 private:
  Sink& sink_;
};

/// A format has a text form, a binary form, or both.
struct Format {
  TraceFormat about;
  bool is_program = false;
  bool takes_time_unit = false;
  bool takes_sector_size = false;
  /// For rows in a fixed order: the column names that may stand above them. Other names make the file CSV.
  std::string_view header;
  /// For a table: whether a header is its own. Such a format also takes `--columns`.
  std::function<bool(std::string_view header)> claims_header;
  std::function<bool(std::string_view line)> claims_line;
  /// A weaker claim, which counts only in a file that has no header and that no format claims.
  std::function<bool(std::string_view line)> resembles_line;
  std::function<std::unique_ptr<LineParser>(Sink& sink)> make_parser;
  bool (*claims_bytes)(std::string_view head) = nullptr;
  std::unique_ptr<Reader> (*make_reader)(Sink& sink) = nullptr;
};

template <typename Parser>
std::unique_ptr<LineParser> new_parser(Sink& sink) {
  return std::make_unique<Parser>(sink);
}

std::span<const Format> all_formats();

}  // namespace hcasim::traces
