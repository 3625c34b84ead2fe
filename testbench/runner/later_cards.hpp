#pragma once

#include <string>

#include "base/params/config.hpp"

namespace hcasim {

/// For a card after mthca: what its model is, and what of it has been validated. That is the description of
/// its file in configs/chips/. Empty for an mthca card.
std::string later_card_note(const Config& config);
inline bool is_later_card(const Config& config) { return !later_card_note(config).empty(); }

}  // namespace hcasim
