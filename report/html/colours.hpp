#pragma once

#include <cstdint>
#include <map>
#include <string>

#include "base/counters.hpp"
#include "report/html/markup.hpp"

namespace hcasim::html {

struct Colour {
  std::uint32_t rgb = 0;

  std::string css() const;
  /// Moved towards `other` by a share of the way.
  Colour mixed(Colour other, double share) const;
  /// Whether text on it should be white.
  bool is_dark() const;
};

inline constexpr Colour white{0xffffff};
inline constexpr Colour black{0x000000};
inline constexpr Colour neutral{0x64748b};
inline constexpr Colour accent{0x2166ac};
inline constexpr Colour alarm{0xc62828};

/// A shipped mode has the same colour on every page. Variants of a mode get shades of it, in order of asking.
class ModeColours {
 public:
  Colour of(const std::string& label);

 private:
  std::map<std::string, Colour> given_;
  std::map<std::string, std::size_t> variants_;
  std::size_t strangers_ = 0;
};

Colour colour_of(Phase phase);
/// From pale at 0 to dark at 1.
Colour heat_colour(double share);

/// A patch of colour and its name. A what-if's patch is hatched.
Markup keyed(Colour colour, const std::string& name, bool what_if = false);

}  // namespace hcasim::html
