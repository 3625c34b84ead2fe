#pragma once

#include <algorithm>
#include <cstdint>
#include <map>
#include <optional>
#include <vector>

#include "base/memory_types.hpp"

namespace hcasim {

/// A process's addresses end here.
inline constexpr std::uint64_t user_address_limit = std::uint64_t{1} << 63;

constexpr bool is_user_range(VirtualAddress address, std::uint64_t length) {
  return length > 0 && address.value < user_address_limit && length <= user_address_limit - address.value;
}

/// Whole pages of a process: the page numbers [first, end).
struct PageRange {
  std::uint64_t first = 0;
  std::uint64_t end = 0;

  /// The pages that these bytes touch.
  static constexpr PageRange of(VirtualAddress address, std::uint64_t length) {
    return {address.page_number(), address.page_number() + address.pages_spanned(length)};
  }
  constexpr VirtualAddress address() const { return {first * page_size}; }
  constexpr std::uint64_t pages() const { return end > first ? end - first : 0; }
  constexpr std::uint64_t bytes() const { return pages() * page_size; }
  constexpr bool contains(PageRange other) const { return first <= other.first && other.end <= end; }
  constexpr PageRange overlap(PageRange other) const {
    return {std::max(first, other.first), std::min(end, other.end)};
  }
  constexpr PageRange hull(PageRange other) const {
    return {std::min(first, other.first), std::max(end, other.end)};
  }
  constexpr bool operator==(const PageRange&) const = default;
};

inline constexpr PageRange all_user_pages{0, user_address_limit / page_size};

/// A set of pages, such as those that a process has mapped. Neighbours stay apart, as each was asked for.
class Mappings {
 public:
  /// The range must be a hole.
  void add(PageRange range) { ends_.emplace(range.first, range.end); }
  /// The same, but it becomes one with a range that ends where it starts.
  void append(PageRange range);
  void remove(PageRange range);
  /// Removes the range, and returns how many of its pages were there.
  std::uint64_t take(PageRange range);
  bool empty() const { return ends_.empty(); }

  /// The lowest mapping that overlaps `range`, whole.
  std::optional<PageRange> first_in(PageRange range) const;
  /// The lowest part of `range` that is not mapped.
  std::optional<PageRange> first_hole(PageRange range) const;
  /// Every mapping that overlaps `range`, whole.
  std::vector<PageRange> all_in(PageRange range) const;
  std::uint64_t mapped_pages(PageRange range) const;

 private:
  std::map<std::uint64_t, std::uint64_t> ends_;
};

}  // namespace hcasim
