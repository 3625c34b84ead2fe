#pragma once

#include <string>
#include <vector>

namespace hcasim {

/// Columns of text, lined up for a terminal.
class TextTable {
 public:
  /// `alignment` has an l or an r for each column.
  explicit TextTable(std::string alignment) : alignment_(std::move(alignment)) {}

  void add(std::vector<std::string> row) { rows_.push_back(std::move(row)); }
  std::string text(const std::string& indent = "") const;

 private:
  std::string alignment_;
  std::vector<std::vector<std::string>> rows_;
};

/// A number with about three significant digits, and never an exponent.
std::string rounded_number(double value);
/// A share as "42%", "4.2%" and "+4.2%". What rounds to zero has no sign.
std::string percent_text(double share);
std::string fine_percent_text(double share);
std::string change_text(double share);
/// Breaks a paragraph into lines of at most 110 columns. Lines after the first start with `hanging`.
std::string wrapped(const std::string& paragraph, const std::string& hanging = "");

}  // namespace hcasim
