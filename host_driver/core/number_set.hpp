#pragma once

#include <cstdint>
#include <optional>
#include <vector>

namespace hcasim {

/// A set of numbers that finds its lowest quickly: a bitmap, and a bit for each of its words. Both reach only
/// as far as the highest number that it has held.
class NumberSet {
 public:
  /// Holding [first, bound).
  static NumberSet from(std::uint32_t first, std::uint32_t bound);

  bool contains(std::uint32_t number) const {
    return number / 64 < words_.size() && (words_[number / 64] >> (number % 64) & 1) != 0;
  }
  std::uint32_t size() const { return size_; }

  void insert(std::uint32_t number);
  void erase(std::uint32_t number);
  std::optional<std::uint32_t> take_lowest();

 private:
  void grow_to(std::uint32_t bound);

  std::vector<std::uint64_t> words_;
  std::vector<std::uint64_t> summary_;
  std::uint32_t size_ = 0;
  std::uint32_t search_from_ = 0;  ///< No word of the summary before this one has a bit set.
};

}  // namespace hcasim
