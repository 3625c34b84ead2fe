#include "base/text.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <boost/algorithm/string.hpp>
#include <locale>
#include <numeric>

namespace hcasim {
namespace {

std::size_t edit_distance(std::string_view a, std::string_view b) {
  std::vector<std::size_t> row(b.size() + 1);
  std::iota(row.begin(), row.end(), 0);
  for (const char letter : a) {
    std::size_t diagonal = row[0]++;
    for (std::size_t j = 0; j < b.size(); ++j) {
      const std::size_t replace = diagonal + (letter == b[j] ? 0 : 1);
      diagonal = row[j + 1];
      row[j + 1] = std::min({replace, row[j] + 1, diagonal + 1});
    }
  }
  return row.back();
}

bool is_anagram(std::string_view a, std::string_view b) {
  return std::is_permutation(a.begin(), a.end(), b.begin(), b.end());
}

}  // namespace

std::string_view trim(std::string_view text) {
  return boost::trim_copy_if(text, boost::is_any_of(" \t\r\n"));
}

std::string lower_case(std::string_view text) {
  static const auto& ascii = std::use_facet<std::ctype<char>>(std::locale::classic());
  std::string lowered(text);
  ascii.tolower(lowered.data(), lowered.data() + lowered.size());
  return lowered;
}

bool equal_ignoring_case(std::string_view a, std::string_view b) {
  return boost::iequals(a, b, std::locale::classic());
}

std::vector<std::string> split(std::string_view text, char separator) {
  std::vector<std::string> pieces;
  boost::split(pieces, text, boost::is_from_range(separator, separator));
  for (std::string& piece : pieces) piece = trim(piece);
  return pieces;
}

std::string join(std::span<const std::string> pieces, std::string_view separator) {
  return fmt::format("{}", fmt::join(pieces, separator));
}

std::string quote(std::string_view text) {
  constexpr std::size_t longest = 100;
  std::string quoted = "'";
  for (const char c : text.substr(0, longest)) {
    const auto code = static_cast<unsigned char>(c);
    quoted += code < 0x20 || code == 0x7F ? fmt::format("\\x{:02x}", code) : std::string(1, c);
  }
  return quoted + (text.size() > longest ? "...'" : "'");
}

std::string unknown_name(std::string_view kind, std::string_view name, std::span<const std::string> known,
                         std::string_view where_listed) {
  constexpr std::size_t few = 20;
  constexpr std::size_t longest_compared = 200;
  std::string message = fmt::format("unknown {} {}", kind, quote(name));
  if (known.empty()) return message;

  const std::string_view typed = name.substr(0, longest_compared);
  // A name typed without its section ("max_remaps") is as near as a slip of one letter.
  const auto distance = [&](const std::string& candidate) {
    return candidate.ends_with(fmt::format(".{}", typed))
               ? 1
               : edit_distance(lower_case(typed), lower_case(candidate));
  };
  const std::string& nearest = *std::min_element(
      known.begin(), known.end(), [&](const auto& a, const auto& b) { return distance(a) < distance(b); });
  const std::size_t letters = typed.size() - std::min(typed.find_first_not_of('-'), typed.size());
  if (distance(nearest) <= std::max<std::size_t>(letters > 3 ? 2 : 1, letters / 3) ||
      is_anagram(typed, nearest)) {
    return fmt::format("{}; did you mean '{}'?", message, nearest);
  }

  std::vector<std::string> containing;
  std::copy_if(known.begin(), known.end(), std::back_inserter(containing), [&](const std::string& candidate) {
    return letters >= 3 && boost::icontains(candidate, typed, std::locale::classic());
  });
  if (!containing.empty() && containing.size() <= few)
    return fmt::format("{}; did you mean '{}'?", message, join(containing, "' or '"));
  if (known.size() <= few) return fmt::format("{}; choose from {}", message, join(known, ", "));
  return where_listed.empty() ? message : fmt::format("{}; see {}", message, where_listed);
}

}  // namespace hcasim
