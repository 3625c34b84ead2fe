#pragma once

#include <algorithm>
#include <optional>

#include "base/cache_counts.hpp"
#include "model/cache/cache_params.hpp"
#include "model/cache/lru_stack.hpp"

namespace hcasim {

/// What names a line of a cache.
struct CacheTag {
  std::uint64_t address = 0;  ///< Of the line in its table, counted in lines.
  /// The MPT index or the queue that it belongs to. An owner's lines are revoked together.
  std::uint32_t owner = 0;
  std::uint32_t key = 0;  ///< Which of its owner's keys fetched it.
};

/// Counts a cache's lookups and finds why each miss happened. It changes nothing that the cache does.
class CacheStatistics {
 public:
  CacheStatistics(const CacheParams& params, std::uint32_t lines, std::uint32_t line_entries,
                  CacheCounts& counts);

  /// The cache keeps what `note_fill` returns with the line, for its later uses.
  using Place = LruStack::Place;
  Place note_fill(const CacheTag& tag);
  [[gnu::always_inline]] void note_use(Place& place, std::uint32_t owner) {
    same_size_.use_again(place, owner);
    if (all_sizes_) [[unlikely]]
      add_to_curve(place.line, owner);
  }
  /// Before the fill, if there is one.
  void note_miss(const CacheTag& tag, Traffic traffic, Time duration);
  /// Lookups as hardware makes them, the misses that have been noted among them. Returns the hits. A miss
  /// that a repeated check finds is of a lookup that counted as a hit before, and is set off against the next
  /// hit.
  std::uint64_t count_lookups(std::uint64_t lookups) {
    if (unmatched_misses_ != 0) [[unlikely]] {
      const std::uint64_t missed = std::min(lookups, unmatched_misses_);
      unmatched_misses_ -= missed;
      lookups -= missed;
    }
    counts_.hits += lookups;
    return lookups;
  }
  void note_revocation(std::uint32_t owner);
  void note_wipe();

 private:
  struct Fill {
    std::uint32_t key = 0;
    std::uint64_t step = 0;
  };
  struct Owner {
    std::uint32_t first_key = 0;
    bool has_filled = false;
    std::uint64_t revoked = 0;  ///< The step at which it last was.
  };

  void add_to_curve(std::uint64_t line, std::uint32_t owner);
  MissCause cause_of_miss(const CacheTag& tag);
  Owner& owner_of(std::uint32_t number);

  CacheCounts& counts_;
  std::uint64_t unmatched_misses_ = 0;
  LruStack same_size_;
  std::optional<LruStack> all_sizes_;
  FlatMap<Fill> last_fills_;  ///< By address.
  std::vector<Owner> owners_;
  std::uint64_t step_ = 0;
  std::uint64_t wiped_ = 0;
};

}  // namespace hcasim
