#pragma once

#include <span>
#include <string>
#include <string_view>

namespace hcasim {

/// One line of CSV, with its newline. A field that a spreadsheet would run as a formula gets an apostrophe in
/// front.
std::string csv_line(std::span<const std::string> fields);

/// A word as a POSIX shell must be given it, and a whole command line.
std::string shell_word(std::string_view word);
std::string shell_command(std::span<const std::string> words);

}  // namespace hcasim
