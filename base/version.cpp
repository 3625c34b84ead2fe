#include "base/version.hpp"

namespace hcasim {

std::string_view version() { return HCASIM_VERSION; }

}  // namespace hcasim
