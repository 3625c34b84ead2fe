#pragma once

#include <cstdint>
#include <string>

#include "base/params/reader.hpp"

namespace hcasim {

enum class Replacement : std::uint8_t { lru, fifo, random };

struct CacheParams {
  std::uint32_t entries = 0;
  std::uint32_t ways = 0;
  std::uint32_t line = 1;  ///< Entries fetched by one miss.
  Replacement replacement = Replacement::lru;
  Time miss;
  /// Not a parameter: whether to count the misses that every other size would have had.
  bool draws_curve = false;
  std::uint32_t outstanding = 0;  ///< Misses that are served at once; 0 for any number.
};

inline constexpr std::uint32_t max_cache_entries = 1U << 22;

inline CacheParams read_cache_params(ParamReader& p, const std::string& cache) {
  return {
      .entries = p.count32(cache + ".entries", "Table entries that the cache holds", {1, max_cache_entries}),
      .ways = p.count32(cache + ".ways", "Lines in each set", {1, 1024}),
      .replacement = p.choice<Replacement>(cache + ".replacement", "Which line of a full set is evicted",
                                           {"lru", "fifo", "random"}),
      .miss = p.time(cache + ".miss", "Time of a miss, on top of any fetch from DDR or ICM"),
      .outstanding =
          p.count32(cache + ".outstanding", "Misses that can be served at once; 0 for no limit", {0, 1024}),
  };
}

}  // namespace hcasim
