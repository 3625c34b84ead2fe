#include "report/html/colours.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <cmath>

namespace hcasim::html {
namespace {

double channel(Colour colour, unsigned shift) { return colour.rgb >> shift & 0xff; }

}  // namespace

std::string Colour::css() const { return fmt::format("#{:06x}", rgb); }

Colour Colour::mixed(Colour other, double share) const {
  Colour result;
  for (const unsigned shift : {0U, 8U, 16U}) {
    const long level = std::lround(std::lerp(channel(*this, shift), channel(other, shift), share));
    result.rgb |= static_cast<std::uint32_t>(level) << shift;
  }
  return result;
}

bool Colour::is_dark() const {
  return 0.299 * channel(*this, 16) + 0.587 * channel(*this, 8) + 0.114 * channel(*this, 0) < 140;
}

Colour ModeColours::of(const std::string& label) {
  // Relatives share a hue: regions by command are red, FMRs blue, windows green, user-space modes purple.
  static const std::map<std::string_view, Colour> shipped{
      {"reg_phys_mr", {0xb2182b}},  {"reg_direct", {0xef7a62}}, {"fmr", {0x1f5fb4}},
      {"fmr_pool", {0x3fb0e5}},     {"fmr_hw2sw", {0x16305c}},  {"frwr", {0x00a69c}},
      {"mw", {0x1b7837}},           {"mw_async", {0x74c063}},   {"mw_prebound", {0x9a9a1e}},
      {"all_physical", {0xf0a000}}, {"bounce", {0x8c5a3c}},     {"reg_mr", {0x6a2c91}},
      {"pin_cache", {0xd6499a}},    {"pin_all", {0xab8fdc}},    {"odp", {0xe8650a}},
      {"as_recorded", {0x555555}}};
  static constexpr auto others = std::to_array<Colour>({{0x607d8b}, {0xa1887f}, {0x5c6bc0}, {0x90a4ae}});
  static constexpr auto shades = std::to_array<double>({0.45, -0.45, 0.68, -0.7, 0.23, -0.23});

  if (const auto known = given_.find(label); known != given_.end()) return known->second;
  const std::string mode = label.substr(0, label.find(':'));
  if (mode == label)
    return given_[label] = shipped.contains(mode) ? shipped.at(mode) : others[strangers_++ % others.size()];
  const double shade = shades[variants_[mode]++ % shades.size()];
  return given_[label] = of(mode).mixed(shade > 0 ? white : black, std::abs(shade));
}

// The two phases that a mode is responsible for are the warm ones.
Colour colour_of(Phase phase) {
  static constexpr auto colours = std::to_array<Colour>(
      {{0xd9dee5}, {0x9aa5b4}, {0xf29e38}, {0x8d7cc2}, {0xa9cbe8}, {0x3a76af}, {0x7cc4b0}, {0xc8402f}});
  static_assert(colours.size() == count_of<Phase>);
  return colours[static_cast<std::size_t>(phase)];
}

Colour heat_colour(double share) {
  static constexpr auto stops = std::to_array<Colour>({{0xfbfbe0}, {0xa5dbb7}, {0x3aa5c0}, {0x22357f}});
  const double position = std::clamp(share, 0.0, 1.0) * (stops.size() - 1);
  const std::size_t below = std::min(static_cast<std::size_t>(position), stops.size() - 2);
  return stops[below].mixed(stops[below + 1], position - static_cast<double>(below));
}

Markup keyed(Colour colour, const std::string& name, bool what_if) {
  const Markup patch =
      element("i", {}, {{"class", what_if ? "hatched" : ""}, {"style", "background-color:" + colour.css()}});
  return element("span", patch + name, {{"class", "key"}});
}

}  // namespace hcasim::html
