#include "base/escape.hpp"

#include <charconv>

namespace hcasim {
namespace {

bool looks_like_formula(std::string_view field) {
  if (field.empty() || std::string_view("=+-@\t\r").find(field.front()) == std::string_view::npos)
    return false;
  double number = 0;
  return std::from_chars(field.data(), field.data() + field.size(), number).ptr !=
         field.data() + field.size();
}

std::string enclosed(std::string_view text, char mark, std::string_view escaped_mark) {
  std::string result(1, mark);
  for (const char& c : text) result += c == mark ? escaped_mark : std::string_view(&c, 1);
  return result + mark;
}

}  // namespace

std::string csv_line(std::span<const std::string> fields) {
  std::string line;
  for (const std::string& field : fields) {
    if (&field != fields.data()) line += ',';
    const std::string text = looks_like_formula(field) ? "'" + field : field;
    line += text.find_first_of(",;\"\t\r\n") == std::string::npos ? text : enclosed(text, '"', "\"\"");
  }
  return line + '\n';
}

std::string shell_word(std::string_view word) {
  constexpr std::string_view plain =
      "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789_-+=.,:/@%";
  if (!word.empty() && word.find_first_not_of(plain) == std::string_view::npos) return std::string(word);
  return enclosed(word, '\'', "'\\''");
}

std::string shell_command(std::span<const std::string> words) {
  std::string command;
  for (const std::string& word : words) command += (command.empty() ? "" : " ") + shell_word(word);
  return command;
}

}  // namespace hcasim
