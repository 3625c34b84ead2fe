#include "report/text_table.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>

#include "base/text.hpp"

namespace hcasim {
namespace {

std::size_t columns_taken(const std::string& text) {
  return static_cast<std::size_t>(
      std::count_if(text.begin(), text.end(), [](char c) { return (c & 0xC0) != 0x80; }));
}

}  // namespace

std::string TextTable::text(const std::string& indent) const {
  std::vector<std::size_t> widths;
  for (const std::vector<std::string>& row : rows_) {
    widths.resize(std::max(widths.size(), row.size()));
    for (std::size_t i = 0; i < row.size(); ++i) widths[i] = std::max(widths[i], columns_taken(row[i]));
  }
  std::string text;
  for (const std::vector<std::string>& row : rows_) {
    std::string line = indent;
    for (std::size_t i = 0; i < row.size(); ++i) {
      const std::string padding(widths[i] - columns_taken(row[i]), ' ');
      line += (i < alignment_.size() && alignment_[i] == 'r' ? padding + row[i] : row[i] + padding) + "  ";
    }
    text += line.substr(0, line.find_last_not_of(' ') + 1) + "\n";
  }
  return text;
}

std::string rounded_number(double value) {
  const double size = std::abs(value);
  if (size == 0) return "0";
  const int decimals =
      std::clamp(2 - static_cast<int>(std::floor(std::log10(size * 1.0005))), 0, size < 0.01 ? 5 : 2);
  return fmt::format("{:.{}f}", value, decimals);
}

std::string percent_text(double share) { return fmt::format("{:.0f}%", 100 * share); }

std::string fine_percent_text(double share) {
  const double percent = std::round(share * 1000) / 10;
  return fmt::format("{:.1f}%", percent == 0 ? 0 : percent);
}

std::string change_text(double share) {
  return (std::round(share * 1000) > 0 ? "+" : "") + fine_percent_text(share);
}

std::string wrapped(const std::string& paragraph, const std::string& hanging) {
  constexpr std::size_t width = 110;
  std::string text;
  std::string line = paragraph.substr(0, paragraph.find_first_not_of(' '));
  bool has_word = false;
  for (const std::string& word : split(paragraph, ' ')) {
    if (word.empty()) continue;
    if (has_word && line.size() + 1 + word.size() > width) {
      text += line + "\n";
      line = hanging;
      has_word = false;
    }
    line += (has_word ? " " : "") + word;
    has_word = true;
  }
  return text + line + "\n";
}

}  // namespace hcasim
