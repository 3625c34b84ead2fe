#pragma once

#include <algorithm>
#include <bit>
#include <cstdint>
#include <cstring>
#include <initializer_list>
#include <optional>
#include <string_view>

// Taking a line apart. Words are compared in any letter case; the `lower` argument is in lower case.

namespace hcasim::traces {

constexpr bool is_digit(char c) { return c >= '0' && c <= '9'; }
constexpr bool is_blank(char c) { return c == ' ' || (c >= '\t' && c <= '\r'); }
constexpr char lowered(char c) { return c >= 'A' && c <= 'Z' ? static_cast<char>(c - 'A' + 'a') : c; }
constexpr bool is_alphanumeric(char c) { return is_digit(c) || (lowered(c) >= 'a' && lowered(c) <= 'z'); }

constexpr bool begins(std::string_view text, std::string_view lower) {
  if (text.size() < lower.size()) return false;
  for (std::size_t i = 0; i < lower.size(); ++i) {
    if (lowered(text[i]) != lower[i]) return false;
  }
  return true;
}
constexpr bool is(std::string_view text, std::string_view lower) {
  return text.size() == lower.size() && begins(text, lower);
}
constexpr bool ends(std::string_view text, std::string_view lower) {
  return text.size() >= lower.size() && begins(text.substr(text.size() - lower.size()), lower);
}
/// Inlined, it comes to a few comparisons of the length with constants.
[[gnu::always_inline]] constexpr bool is_one_of(std::string_view text,
                                                std::initializer_list<std::string_view> lower) {
#pragma GCC unroll 32
  for (const std::string_view word : lower) {
    if (is(text, word)) return true;
  }
  return false;
}
constexpr std::string_view stripped(std::string_view text) {
  while (!text.empty() && is_blank(text.front())) text.remove_prefix(1);
  while (!text.empty() && is_blank(text.back())) text.remove_suffix(1);
  return text;
}

/// What follows the first `lower` in `text`.
constexpr std::optional<std::string_view> after(std::string_view text, std::string_view lower) {
  for (; text.size() >= lower.size(); text.remove_prefix(1)) {
    if (begins(text, lower)) return text.substr(lower.size());
  }
  return std::nullopt;
}
inline bool contains(std::string_view text, std::string_view lower) { return after(text, lower).has_value(); }

/// Removes the next blank-separated word from `rest` and returns it; empty at the end.
inline std::string_view take_word(std::string_view& rest) {
  std::size_t first = 0;
  while (first < rest.size() && is_blank(rest[first])) ++first;
  std::size_t end = first;
  // Eight bytes at a time while none is a blank or below, since most of a reader's time goes here.
  for (std::uint64_t bytes = 0; end + sizeof bytes <= rest.size(); end += sizeof bytes) {
    std::memcpy(&bytes, rest.data() + end, sizeof bytes);
    constexpr std::uint64_t each = 0x0101'0101'0101'0101;
    const std::uint64_t low = (bytes - each * '!') & ~bytes & each * 0x80;
    if (low == 0) continue;
    if constexpr (std::endian::native == std::endian::little)
      end += static_cast<std::size_t>(std::countr_zero(low)) / 8;
    break;
  }
  while (end < rest.size() && !is_blank(rest[end])) ++end;
  const std::string_view word(rest.data() + first, end - first);
  rest.remove_prefix(end);
  return word;
}
inline std::string_view first_word(std::string_view text) { return take_word(text); }

/// Removes all up to and including the next `separator`, and returns what was before it.
constexpr std::string_view take_until(std::string_view& rest, char separator) {
  const std::size_t end = std::min(rest.find(separator), rest.size());
  const std::string_view piece = rest.substr(0, end);
  rest.remove_prefix(std::min(end + 1, rest.size()));
  return piece;
}
constexpr std::string_view before(std::string_view text, char separator) {
  return take_until(text, separator);
}

}  // namespace hcasim::traces
