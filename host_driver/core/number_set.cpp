#include "host_driver/core/number_set.hpp"

#include <algorithm>
#include <bit>

#include "base/error.hpp"
#include "base/units.hpp"

namespace hcasim {
namespace {

constexpr std::uint64_t bit_for(std::uint32_t number) { return std::uint64_t{1} << (number % 64); }

}  // namespace

void NumberSet::grow_to(std::uint32_t bound) {
  words_.resize(ceil_div(bound, 64));
  summary_.resize(ceil_div(words_.size(), 64));
}

NumberSet NumberSet::from(std::uint32_t first, std::uint32_t bound) {
  NumberSet set;
  set.grow_to(bound);
  for (std::uint32_t number = first; number < bound;) {
    if (number % 64 == 0 && bound - number >= 64) {
      set.words_[number / 64] = ~std::uint64_t{0};
      set.summary_[number / 4096] |= bit_for(number / 64);
      set.size_ += 64;
      number += 64;
    } else {
      set.insert(number++);
    }
  }
  return set;
}

void NumberSet::insert(std::uint32_t number) {
  invariant(!contains(number), "a number was freed twice");
  if (number / 64 >= words_.size()) grow_to(number + 1);
  words_[number / 64] |= bit_for(number);
  summary_[number / 4096] |= bit_for(number / 64);
  search_from_ = size_++ == 0 ? number / 4096 : std::min(search_from_, number / 4096);
}

void NumberSet::erase(std::uint32_t number) {
  words_[number / 64] &= ~bit_for(number);
  if (words_[number / 64] == 0) summary_[number / 4096] &= ~bit_for(number / 64);
  --size_;
}

std::optional<std::uint32_t> NumberSet::take_lowest() {
  if (size_ == 0) return std::nullopt;
  while (summary_[search_from_] == 0) ++search_from_;
  const std::uint32_t word = search_from_ * 64 + std::countr_zero(summary_[search_from_]);
  const std::uint32_t number = word * 64 + std::countr_zero(words_[word]);
  erase(number);
  return number;
}

}  // namespace hcasim
