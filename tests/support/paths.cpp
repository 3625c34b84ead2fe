#include "tests/support/paths.hpp"

namespace hcasim::test {

std::string source_path(const std::string& relative) { return HCASIM_SOURCE_DIR "/" + relative; }

std::string build_path(const std::string& relative) { return HCASIM_BINARY_DIR "/" + relative; }

}  // namespace hcasim::test
