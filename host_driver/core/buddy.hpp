#pragma once

#include <bit>
#include <cstdint>
#include <optional>
#include <vector>

#include "host_driver/core/number_set.hpp"

namespace hcasim {

/// The least order whose block holds `units`.
constexpr unsigned order_for(std::uint64_t units) { return std::countr_zero(std::bit_ceil(units)); }

/// Hands out aligned blocks of 2^order units: the lowest block of the smallest order that has one.
class Buddy {
 public:
  explicit Buddy(std::uint32_t units);

  std::optional<std::uint32_t> allocate(unsigned order);
  void free(std::uint32_t first, unsigned order);

  std::uint32_t free_units() const { return free_units_; }
  /// In units; 0 if nothing is free.
  std::uint32_t largest_block() const;

 private:
  std::vector<NumberSet> free_blocks_;  ///< By order.
  std::uint32_t free_units_;
};

}  // namespace hcasim
