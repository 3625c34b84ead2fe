#include "traces/reading/text_reader.hpp"

#include <fmt/core.h>

#include "base/text.hpp"
#include "traces/input/line_reader.hpp"

namespace hcasim::traces {
namespace {

/// Titles and trailers are short. More lines than this are damage.
constexpr std::size_t most_prose_lines = 100;

bool separates_fields(char c) { return is_blank(c) || c == ',' || c == ';' || c == '"' || c == '|'; }

std::size_t trailing_digits(std::string_view line) {
  std::size_t count = 0;
  while (count < line.size() && is_digit(line[line.size() - 1 - count])) ++count;
  return count;
}

/// Whether a line stands for others that are missing: "...", "[... 200 more lines ...]", "<snip>", or what
/// BCC's tools print when they fall behind.
bool marks_gap(std::string_view line) {
  if (begins(line, "possibly lost")) return true;
  if (line.starts_with("<...")) return line == "<...>";  // ftrace and strace start records so.
  line = stripped(line.substr(std::min(line.find_first_not_of("[(<\"-"), line.size())));
  return line.starts_with("..") || line.starts_with(". .") || line.starts_with("\u2026") ||
         line.starts_with("\u22EE") || is(line.substr(0, line.find_first_of("])>- ")), "snip");
}

class TextReader final : public Reader {
 public:
  TextReader(Sink& sink, std::unique_ptr<LineParser> parser)
      : sink_(sink), parser_(std::move(parser)), lines_(sink.file()), separator_(parser_->cell_separator()) {}

  bool advance() override {
    std::string_view line;
    if (!lines_.next(line)) {
      finish();
      return false;
    }
    if (separator_) lines_.complete_row(line, *separator_);
    line = stripped(line);
    sink_.set_line(lines_.number());
    if (is_filler(line)) {
      if (parser_->parse_if_no_comment(line)) accept(line);
      return true;
    }
    try {
      parser_->parse(line);
      accept(line);
    } catch (const BadRecord& error) {
      refuse(line, error.cause());
    }
    return true;
  }

 private:
  struct Prose {
    std::uint64_t line = 0;
    std::string start;
    std::string cause;
  };

  void accept(std::string_view line) {
    if (!prose_.empty()) {
      if (in_records_) {
        condemn_prose();
      } else {
        pass_over_prose("title");
        titles_.swap(prose_);
      }
    }
    in_records_ = true;
    const std::size_t digits = trailing_digits(line);
    if (lines_.unterminated() && digits > 0 && (parser_->always_ends_lines() || digits < previous_digits_)) {
      warn_here("the last line has no line end and may be cut off; it is read as it stands");
    }
    previous_digits_ = digits;
  }

  void refuse(std::string_view line, const std::string& cause) {
    if (marks_gap(line)) {
      sink_.recording().has_gaps = true;
      warn_here(fmt::format("{} stands for records that are missing", quote(line)));
      return sink_.skip("marks of missing records");
    }
    const std::string start = quote(line);
    if (std::any_of(titles_.begin(), titles_.end(),
                    [&](const Prose& title) { return title.start == start; })) {
      return sink_.skip("title lines");
    }
    const bool record = parser_->resembles_record(line);
    if (record && in_records_) condemn_prose();
    if (record && in_records_ && lines_.unterminated()) return cut_off(cause);
    if (record) return sink_.damaged(lines_.number(), cause);
    prose_.push_back({lines_.number(), start, cause});
    if (prose_.size() > most_prose_lines) condemn_prose();
  }

  void finish() {
    if (!in_records_) condemn_prose();
    pass_over_prose("trailer");
    try {
      parser_->finish();
    } catch (const BadRecord& error) {
      if (!cut_off_) cut_off(error.cause());
    }
  }

  void cut_off(const std::string& cause) {
    cut_off_ = true;
    sink_.skip("cut-off last records");
    warn_here("the last record is cut off and is left out: " + cause);
  }

  void condemn_prose() {
    for (const Prose& prose : prose_) sink_.damaged(prose.line, prose.cause);
    prose_.clear();
  }

  void pass_over_prose(std::string_view kind) {
    if (prose_.empty()) return;
    sink_.recording().skip(fmt::format("{} lines", kind), prose_.size());
    sink_.recording().warn({sink_.file().name, prose_.front().line},
                           fmt::format("{} is no record, and is taken for a {}", prose_.front().start, kind));
  }

  void warn_here(std::string_view text) {
    sink_.recording().warn({sink_.file().name, lines_.number()}, text);
  }

  Sink& sink_;
  std::unique_ptr<LineParser> parser_;
  LineReader lines_;
  std::optional<char> separator_;
  bool in_records_ = false;
  bool cut_off_ = false;
  std::size_t previous_digits_ = 0;
  std::vector<Prose> prose_;   ///< Refused lines since the last record: damage, if another follows.
  std::vector<Prose> titles_;  ///< Files joined with cat repeat them.
};

}  // namespace

bool LineParser::resembles_record(std::string_view line) const {
  if (begins(line.substr(line.starts_with('"') ? 1 : 0), "total")) return false;
  std::size_t words = 0;
  std::size_t numbers = 0;
  while (!line.empty()) {
    const auto length =
        static_cast<std::size_t>(std::find_if(line.begin(), line.end(), separates_fields) - line.begin());
    if (length > 0) ++words;
    if (is_number(line.substr(0, length))) ++numbers;
    line.remove_prefix(std::min(length + 1, line.size()));
  }
  return numbers == words || (numbers >= 2 && numbers * 5 >= words * 2);
}

bool is_filler(std::string_view line) {
  if (!line.empty() && is_alphanumeric(line.front())) return false;
  if (begins(line, "#") || begins(line, "\"#")) {
    // A spreadsheet's error in the first cell is damage, not a comment.
    const std::string_view rest = line.substr(line.find('#') + 1);
    return !is_one_of(rest.substr(0, rest.find_first_of(",;\t\"")),
                      {"n/a", "div/0!", "value!", "ref!", "name?", "num!", "null!"});
  }
  if (begins(line, "// ")) return true;
  // 0x1A ends a DOS text file.
  return std::all_of(line.begin(), line.end(), [](char c) { return separates_fields(c) || c == '\x1A'; });
}

std::unique_ptr<Reader> make_text_reader(Sink& sink, std::unique_ptr<LineParser> parser) {
  return std::make_unique<TextReader>(sink, std::move(parser));
}

}  // namespace hcasim::traces
