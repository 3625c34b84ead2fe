#pragma once

#include <span>
#include <string>
#include <string_view>

namespace hcasim {

/// Takes the place of each standard stream that is closed, so that no output file gets its number. Call it
/// first.
void reserve_standard_streams();

/// These throw InputError if standard output cannot be written; the first without writing anything.
void check_standard_output();
void print_output(std::string_view text);
void flush_output();

/// One line on standard error. If that cannot be written, the work goes on.
void print_remark(std::string_view line);
/// The same, after the program's name.
void print_news(std::string_view line);
void print_warnings(std::span<const std::string> warnings);

}  // namespace hcasim
