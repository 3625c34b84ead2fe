#pragma once

#include <span>
#include <string>
#include <vector>

#include "report/html/markup.hpp"
#include "studies/comparison.hpp"

namespace hcasim::html {

struct Page {
  std::string title;
  std::string subtitle;
  std::vector<std::string> finding;  ///< The sentences that it opens with.
  bool bad_news = false;
  Markup body;
  std::string command;
};

/// The whole file, with its scripts and style sheet inside.
std::string render(const Page& page);

/// The notes, and the parameters of each config that were set, fitted or assumed.
Markup assumptions_section(std::span<const std::string> notes, std::span<const NamedConfig> configs);

/// "12.3 µs", "1.5 ms".
std::string time_text(double microseconds);
/// With "µs" for the "us" after each number.
std::string with_micro_sign(std::string text);

/// A unit in which a chart's times are short numbers.
struct ChartTimeUnit {
  std::string name;
  double microseconds = 1;
};

ChartTimeUnit time_unit_for(double longest_us);

}  // namespace hcasim::html
