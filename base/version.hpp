#pragma once

#include <string_view>

namespace hcasim {

std::string_view version();

}  // namespace hcasim
