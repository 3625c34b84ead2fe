#include "studies/lab_output/lab_reader.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <charconv>

#include "base/quantity.hpp"
#include "base/text.hpp"

namespace hcasim {

std::vector<std::string> LabReader::words_in(std::string_view line) {
  std::string blanked(line);
  std::replace(blanked.begin(), blanked.end(), '\t', ' ');
  std::vector<std::string> words = split(blanked, ' ');
  std::erase(words, "");
  return words;
}

bool LabReader::is_result(const std::vector<std::string>& words) {
  const auto is_digit = [](char c) { return c >= '0' && c <= '9'; };
  return !words.empty() && std::all_of(words[0].begin(), words[0].end(), is_digit) &&
         (words.size() == 1 || is_digit(words[1].front()) || words[1].ends_with("inf") ||
          words[1].ends_with("nan"));
}

double LabReader::figure_in(std::string_view word, const Location& where) {
  const char* const end = word.data() + word.size();
  double number = 0;
  const std::from_chars_result read = std::from_chars(word.data(), end, number);
  const bool in_range = number >= 1e-9 && number <= 1e12;
  if (read.ec != std::errc{} || read.ptr != end || !in_range)
    throw InputError(where, word, "a result above 0");
  return number;
}

void LabReader::add(Measurement row, std::string_view size) {
  const std::uint64_t bytes = parse_count(size, row.where);
  if (bytes == 0 || bytes > max_trial_size) {
    warn(row.where,
         fmt::format("the result for {} bytes is left out, as a size must be from 1B to 256MiB", bytes));
    return;
  }
  row.size = bytes;
  table_.rows.push_back(std::move(row));
}

void LabReader::warn(const Location& where, std::string_view text) {
  table_.warnings.push_back(fmt::format("{}: {}", where.text(), text));
}

}  // namespace hcasim
