#pragma once

#include <string>

namespace hcasim::test {

/// A path under the checkout, or under the build folder.
std::string source_path(const std::string& relative);
std::string build_path(const std::string& relative);

}  // namespace hcasim::test
