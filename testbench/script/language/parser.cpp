#include "testbench/script/language/parser.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "base/text.hpp"
#include "base/text_file.hpp"
#include "testbench/script/language/statement.hpp"

namespace hcasim::script {
namespace {

constexpr std::size_t max_mistakes = 10;
constexpr std::size_t max_statement_length = 1000;
constexpr std::size_t max_nesting = 8;
constexpr std::size_t max_settings = 1000;

struct SourceLine {
  std::uint64_t number = 0;
  std::string text;
};

std::vector<SourceLine> statements_of(std::string_view text, const std::string& file) {
  std::vector<SourceLine> lines;
  for (std::uint64_t number = 1; !text.empty(); ++number) {
    const std::string_view line = text.substr(0, text.find('\n'));
    text.remove_prefix(std::min(text.size(), line.size() + 1));
    std::string statement = statement_of(line);
    if (std::any_of(statement.begin(), statement.end(), [](unsigned char c) { return c < ' '; })) {
      throw InputError({file, number}, statement, "text; this does not look like a script");
    }
    if (statement.size() > max_statement_length)
      throw InputError({file, number},
                       fmt::format("a statement may have at most {} characters", max_statement_length));
    if (!statement.empty()) lines.push_back({number, std::move(statement)});
  }
  return lines;
}

/// What follows the first word, without quotes around it.
std::string argument_of(const SourceLine& line) {
  const std::string_view text = std::string_view(line.text).substr(line.text.find(' ') + 1);
  const bool quoted =
      text.size() >= 2 && text.front() == text.back() && (text.front() == '"' || text.front() == '\'');
  return std::string(quoted ? text.substr(1, text.size() - 2) : text);
}

class Parser {
 public:
  Parser(std::string_view text, const std::string& file)
      : script_{.file = file}, lines_(statements_of(text, file)) {}

  Script parse() {
    while (next_ < lines_.size() && mistakes_.size() < max_mistakes && !gave_up_) {
      const SourceLine& line = lines_[next_++];
      try {
        read_line(line);
      } catch (const InputError& error) {
        mistakes_.emplace(line.number, error.cause());
      }
    }
    if (next_ == lines_.size() && !gave_up_) {
      for (const Loop& loop : loops_)
        mistakes_.emplace(lines_[loop.body - 1].number, "this repeat has no 'end'");
    }
    report_mistakes();
    if (script_.steps.empty()) throw InputError({script_.file}, "the script has no steps");
    return std::move(script_);
  }

 private:
  struct Loop {
    std::size_t body = 0;
    std::uint64_t pass = 1;
    std::uint64_t passes = 1;
  };

  void read_line(const SourceLine& line) {
    Words words(line.text, {script_.file, line.number});
    const std::string first = words.peek(1) == "=" ? "" : words.peek();
    if (first == "version" || first == "config" || first == "set" || first == "space") {
      if (started_)
        words.fail(
            fmt::format("{} holds for the whole script, so it must come before the first step", first));
      words.accept(first);
      read_header(first, words, line);
      return;
    }
    started_ = true;
    if (++statements_ > max_steps)
      give_up(words, fmt::format("a script may run at most {} statements, each pass of a repeat counted",
                                 max_steps));
    if (first == "repeat") {
      open_loop(words);
    } else if (first == "end") {
      close_loop(words);
    } else {
      const Loop outer = loops_.empty() ? Loop{0, 0, 0} : loops_.front();
      steps_.read(words,
                  {.line = line.number, .text = line.text, .pass = outer.pass, .passes = outer.passes});
    }
  }

  void read_header(const std::string& keyword, Words& words, const SourceLine& line) {
    static const std::vector<std::string> spaces{"kernel", "user"};
    if (keyword == "set") {
      words.take("KEY=VALUE");
      if (script_.settings.size() == max_settings)
        give_up(words, fmt::format("a script may have at most {} set lines", max_settings));
      script_.settings.push_back({argument_of(line), words.where()});
      return;
    }
    if (const auto [earlier, is_new] = header_lines_.emplace(keyword, line.number); !is_new) {
      words.fail(fmt::format("{} was given already, on line {}", keyword, earlier->second));
    }
    if (keyword == "config") {
      words.take("an adapter's name or a TOML file");
      script_.config = argument_of(line);
      script_.config_origin = words.where();
      return;
    }
    if (keyword == "space") {
      script_.user_space = choose("space", words.take("kernel or user"), spaces, words.where()) == 1;
    } else if (const std::uint64_t version =
                   parse_number(words.take("the language's version"), words.where());
               version != language_version) {
      give_up(words,
              fmt::format("this script is in version {} of the language, and this hcasim reads version {}",
                          version, language_version));
    }
    words.finish();
  }

  void open_loop(Words& words) {
    if (loops_.size() == max_nesting)
      give_up(words, fmt::format("repeats may nest at most {} deep", max_nesting));
    loops_.push_back({next_});
    words.accept("repeat");
    const std::string& count = words.take("how many times");
    const std::uint64_t passes = parse_number(count, words.where());
    if (passes == 0 || passes > max_steps)
      throw InputError(words.where(), count, fmt::format("a count from 1 to {}", max_steps));
    loops_.back().passes = passes;
    words.finish();
  }

  void close_loop(Words& words) {
    if (loops_.empty()) words.fail("this 'end' has no repeat");
    if (Loop& loop = loops_.back(); loop.pass < loop.passes && mistakes_.empty()) {
      ++loop.pass;
      next_ = loop.body;
    } else {
      loops_.pop_back();
    }
    words.accept("end");
    words.finish();
  }

  /// For a mistake after which the rest cannot be judged.
  [[noreturn]] void give_up(const Words& words, std::string cause) {
    gave_up_ = true;
    words.fail(std::move(cause));
  }

  void report_mistakes() const {
    if (mistakes_.empty()) return;
    std::vector<std::string> lines;
    lines.reserve(mistakes_.size());
    for (const auto& [line, cause] : mistakes_)
      lines.push_back(lines.empty() ? cause : fmt::format("{}:{}: {}", script_.file, line, cause));
    throw InputError({script_.file, mistakes_.begin()->first}, join(lines, "\n"));
  }

  Script script_;
  StepReader steps_{script_};
  std::vector<SourceLine> lines_;
  std::size_t next_ = 0;
  std::size_t statements_ = 0;
  std::vector<Loop> loops_;
  std::map<std::string, std::uint64_t> header_lines_;
  std::map<std::uint64_t, std::string> mistakes_;
  bool started_ = false;
  bool gave_up_ = false;
};

}  // namespace

Script parse_script(std::string_view text, const std::string& file) { return Parser(text, file).parse(); }

Script read_script(const std::string& path) { return parse_script(read_text_file(path), path); }

}  // namespace hcasim::script
