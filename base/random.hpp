#pragma once

#include <cstdint>
#include <string_view>

namespace hcasim {

/// Scrambles a number: the output step of SplitMix64.
constexpr std::uint64_t mix_bits(std::uint64_t value) {
  value = (value ^ (value >> 30)) * 0xBF58476D1CE4E5B9;
  value = (value ^ (value >> 27)) * 0x94D049BB133111EB;
  return value ^ (value >> 31);
}

/// Seeded random numbers. The standard distributions differ between libraries, and results must not.
class Random {
 public:
  /// Each purpose has its own stream, so that drawing more for one leaves the others unchanged.
  constexpr Random(std::uint64_t seed, std::string_view purpose) : state_(mix_bits(seed + 1)) {
    for (const char c : purpose) state_ = mix_bits(state_ ^ static_cast<unsigned char>(c));
  }

  constexpr std::uint64_t next() { return mix_bits(state_ += 0x9E3779B97F4A7C15); }
  /// In [0, bound).
  constexpr std::uint64_t below(std::uint64_t bound) { return next() % bound; }
  /// In [0, 1).
  constexpr double uniform() { return static_cast<double>(next() >> 11) * 0x1p-53; }
  constexpr bool chance(double probability) { return uniform() < probability; }

 private:
  std::uint64_t state_;
};

}  // namespace hcasim
