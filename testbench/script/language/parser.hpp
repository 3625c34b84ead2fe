#pragma once

#include <string>
#include <string_view>

#include "testbench/script/language/script.hpp"

namespace hcasim::script {

/// Reads decoded text, with `repeat` written out. Throws one InputError that lists the mistakes, a line each.
/// Parameters are checked later, with the config that they change.
Script parse_script(std::string_view text, const std::string& file);

/// Reads a file, however it was saved.
Script read_script(const std::string& path);

}  // namespace hcasim::script
