#include "traces/formats/strace/arguments.hpp"

#include <charconv>

#include "traces/reading/fields.hpp"

namespace hcasim::traces {
namespace {

/// Where the string that opens at `start` closes.
std::size_t end_of_string(std::string_view text, std::size_t start) {
  std::size_t at = start + 1;
  while (at < text.size() && text[at] != '"') at += text[at] == '\\' ? 2 : 1;
  return at;
}

/// Likewise for a path in angle brackets. strace escapes those of the path itself, but with `-yy` it adds its
/// own, as in </dev/sda<block 8:0>> and <TCP:[a->b]>.
std::size_t end_of_path(std::string_view text, std::size_t start) {
  std::size_t at = text.find('>', start);
  while (at < text.size() - 1 && std::string_view(",)}] (").find(text[at + 1]) == std::string_view::npos)
    at = text.find('>', at + 1);
  return std::min(at, text.size());
}

/// Undoes the escapes of C, in which strace writes all bytes that are not plain ASCII.
std::string unescaped(std::string_view text) {
  std::string plain(take_until(text, '\\'));
  while (!text.empty()) {
    const bool hexadecimal = text.starts_with('x');
    const std::string_view digits = hexadecimal ? text.substr(1, 2) : text.substr(0, 3);
    unsigned code = 0;
    const auto [end, error] =
        std::from_chars(digits.data(), digits.data() + digits.size(), code, hexadecimal ? 16 : 8);
    if (error == std::errc{}) {
      plain += static_cast<char>(code);
      text.remove_prefix(static_cast<std::size_t>(end - text.data()));
    } else {
      const std::size_t control = std::string_view("tnvfr").find(text.front());
      plain += control == std::string_view::npos ? text.front() : static_cast<char>('\t' + control);
      text.remove_prefix(1);
    }
    plain += take_until(text, '\\');
  }
  return plain;
}

}  // namespace

std::string_view take_argument(std::string_view& list) {
  std::size_t depth = 0;
  std::size_t at = 0;
  for (; at < list.size(); ++at) {
    const char c = list[at];
    if (is_alphanumeric(c)) continue;
    if (c == '"') {
      at = end_of_string(list, at);
    } else if (c == '<' && at > 0 && is_alphanumeric(list[at - 1]) && !list.substr(at).starts_with("<<")) {
      at = end_of_path(list, at);
    } else if (c == '(' || c == '[' || c == '{') {
      ++depth;
    } else if (c == ')' || c == ']' || c == '}') {
      if (depth-- == 0) break;
    } else if (c == ',' && depth == 0) {
      break;
    }
  }
  const std::string_view argument = stripped(list.substr(0, at));
  list = at < list.size() && list[at] == ',' ? list.substr(at + 1) : std::string_view{};
  return argument;
}

std::string_view nth_argument(std::string_view list, int index) {
  for (int i = 0; i < index; ++i) take_argument(list);
  return take_argument(list);
}

std::optional<std::uint64_t> to_strace_number(std::string_view value) {
  return to_integer(first_word(value));
}

Descriptor::Descriptor(std::string_view value) : number(to_strace_number(take_until(value, '<'))) {
  if (value.empty()) return;
  value = value.substr(0, std::min(value.find('<'), end_of_path(value, 0)));
  constexpr std::string_view deleted = " (deleted)";
  if (value.ends_with(deleted)) value.remove_suffix(deleted.size());
  path = unescaped(value);
}

}  // namespace hcasim::traces
