#include "host_driver/core/buddy.hpp"

namespace hcasim {

Buddy::Buddy(std::uint32_t units) : free_units_(units) {
  for (std::uint32_t blocks = units; blocks != 0; blocks /= 2) {
    NumberSet& of_order = free_blocks_.emplace_back();
    // An odd block out has no buddy, so it is part of no larger block.
    if (blocks % 2 == 1) of_order.insert(blocks - 1);
  }
}

std::optional<std::uint32_t> Buddy::allocate(unsigned order) {
  for (unsigned found = order; found < free_blocks_.size(); ++found) {
    std::optional<std::uint32_t> block = free_blocks_[found].take_lowest();
    if (!block) continue;
    for (unsigned split = found; split > order; --split) {
      *block *= 2;
      free_blocks_[split - 1].insert(*block + 1);
    }
    free_units_ -= 1U << order;
    return *block << order;
  }
  return std::nullopt;
}

void Buddy::free(std::uint32_t first, unsigned order) {
  free_units_ += 1U << order;
  std::uint32_t block = first >> order;
  for (; free_blocks_[order].contains(block ^ 1); block /= 2) free_blocks_[order++].erase(block ^ 1);
  free_blocks_[order].insert(block);
}

std::uint32_t Buddy::largest_block() const {
  for (std::size_t order = free_blocks_.size(); order-- > 0;) {
    if (free_blocks_[order].size() != 0) return 1U << order;
  }
  return 0;
}

}  // namespace hcasim
