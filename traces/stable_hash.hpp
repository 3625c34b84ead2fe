#pragma once

#include <bit>
#include <cstdint>
#include <initializer_list>

namespace hcasim {

/// The same on every machine and in every release, which no library's hash promises.
constexpr std::uint64_t fold_hash(std::uint64_t hash, std::initializer_list<std::uint64_t> values) {
  for (const std::uint64_t value : values) hash = std::rotl((hash ^ value) * 0x9E3779B97F4A7C15, 29) + 1;
  return hash;
}

}  // namespace hcasim
