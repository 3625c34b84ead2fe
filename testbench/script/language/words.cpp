#include "testbench/script/language/words.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <charconv>

#include "base/quantity.hpp"
#include "base/text.hpp"

namespace hcasim::script {
namespace {

constexpr std::string_view operator_characters = "=<>!";
constexpr std::string_view decimal_digits = "0123456789";

bool is_operator(char c) { return operator_characters.find(c) != std::string_view::npos; }

/// Whether the word ends in a number that has no unit yet.
bool ends_in_number(std::string_view word) {
  const std::string_view last = word.substr(word.find_last_of(",@") + 1);
  return !last.empty() && last.find_first_not_of("0123456789.") == std::string_view::npos;
}

}  // namespace

Words::Words(std::string_view text, Location where) : where_(std::move(where)) {
  std::vector<std::string_view> parts;
  for (text = trim(text); !text.empty(); text = trim(text.substr(parts.back().size()))) {
    parts.push_back(text.substr(0, is_operator(text.front()) ? text.find_first_not_of(operator_characters)
                                                             : text.find_first_of("=<>! ")));
  }
  for (std::size_t i = 0; i < parts.size(); ++i) {
    const std::string_view part = parts[i];
    // No name follows a number, so letters there are its unit, unless they name an option.
    const bool names_option = i + 1 < parts.size() && parts[i + 1] == "=";
    const bool unit = !names_option && !is_operator(part.front()) && part.find_first_of("0123456789+-") != 0;
    if (i > 0 &&
        (words_.back().ends_with(',') || part.starts_with(',') || (unit && ends_in_number(words_.back())))) {
      words_.back() += part;
    } else {
      words_.emplace_back(part);
    }
  }
}

std::string Words::peek(std::size_t ahead) const {
  return next_ + ahead < words_.size() ? lower_case(words_[next_ + ahead]) : "";
}

bool Words::accept(std::string_view word) {
  if (peek() != word) return false;
  ++next_;
  return true;
}

const std::string& Words::take(std::string_view expected) {
  if (done()) fail(fmt::format("found the end of the line, expected {}", expected));
  return words_[next_++];
}

void Words::finish() const {
  if (!done()) throw InputError(where_, words_[next_], "the end of the line");
}

std::string statement_of(std::string_view line) {
  constexpr std::string_view no_break_space = "\u00A0";
  std::string text;
  for (line = line.substr(0, line.find('#')); !line.empty();) {
    const bool pasted_blank = line.starts_with(no_break_space);
    if (!pasted_blank && std::string_view(" \t\r\f").find(line.front()) == std::string_view::npos) {
      text += line.front();
    } else if (!text.ends_with(' ')) {
      text += ' ';
    }
    line.remove_prefix(pasted_blank ? no_break_space.size() : 1);
  }
  return std::string(trim(text));
}

std::uint64_t parse_number(std::string_view word, const Location& where) {
  if (!equal_ignoring_case(word.substr(0, 2), "0x")) return parse_count(word, where);
  std::uint64_t value = 0;
  const char* end = word.data() + word.size();
  const std::from_chars_result read = std::from_chars(word.data() + 2, end, value, 16);
  if (read.ec != std::errc{} || read.ptr != end)
    throw InputError(where, word, "up to 16 hexadecimal digits after 0x");
  return value;
}

std::uint64_t parse_bytes(std::string_view word, const Location& where) {
  const bool bare = word.find_first_not_of(decimal_digits) == std::string_view::npos ||
                    equal_ignoring_case(word.substr(0, 2), "0x");
  return bare ? parse_number(word, where) : parse_size(word, where);
}

std::size_t choose(std::string_view kind, std::string_view word, std::span<const std::string> known,
                   const Location& where) {
  const auto found = std::find_if(known.begin(), known.end(),
                                  [&](const std::string& name) { return equal_ignoring_case(name, word); });
  if (found == known.end()) throw InputError(where, unknown_name(kind, word, known));
  return static_cast<std::size_t>(found - known.begin());
}

}  // namespace hcasim::script
