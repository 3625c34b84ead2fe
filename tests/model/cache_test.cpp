// The model that all caches share: replacement, the causes of misses, and the curves.

#include <algorithm>

#include "model/cache/tag_cache.hpp"
#include "tests/support/catch.hpp"

namespace hcasim::test {
namespace {

CacheTag tag_of(std::uint32_t index, std::uint32_t generation = 0) { return {index, index, generation}; }

struct CountedCache {
  explicit CountedCache(const CacheParams& params) : tags(params, Random(1, "test"), counts) {}

  bool holds(const CacheTag& tag) { return tags.find(tag) != TagCache::no_line; }
  /// Uses a line as hardware would. Returns why it missed, if it did.
  std::optional<MissCause> use(const CacheTag& tag) {
    if (holds(tag)) return std::nullopt;
    const auto before = counts.causes;
    tags.statistics().note_miss(tag, Traffic::payload, {});
    tags.fill(tag);
    return static_cast<MissCause>(std::ranges::mismatch(before, counts.causes).in1 - before.begin());
  }

  CacheCounts counts;
  TagCache tags;
};

}  // namespace

TEST_CASE("a full set gives up the line that its replacement rule names") {
  const Replacement rule = GENERATE(Replacement::lru, Replacement::fifo);
  CountedCache cache({.entries = 2, .ways = 2, .replacement = rule});
  for (const std::uint32_t index : {1, 2, 1, 3}) cache.use(tag_of(index));
  CHECK(cache.holds(tag_of(1)) == (rule == Replacement::lru));
  CHECK(cache.holds(tag_of(2)) == (rule == Replacement::fifo));
  CHECK(cache.tags.valid_lines() == 2);
}

TEST_CASE("cleaning an index drops its lines under every key, and a wipe drops all") {
  CountedCache cache({.entries = 16, .ways = 4});
  for (const CacheTag& tag : {tag_of(1, 1), tag_of(1, 2), tag_of(2)}) cache.use(tag);
  CHECK_FALSE(cache.holds(tag_of(1, 3)));
  cache.tags.clean(1);
  CHECK_FALSE(cache.holds(tag_of(1, 1)));
  CHECK_FALSE(cache.holds(tag_of(1, 2)));
  CHECK(cache.holds(tag_of(2)));
  CHECK(cache.tags.valid_lines() == 1);
  cache.tags.wipe();
  CHECK_FALSE(cache.holds(tag_of(2)));
  CHECK(cache.tags.valid_lines() == 0);
}

TEST_CASE("each miss has one cause") {
  CountedCache cache({.entries = 2, .ways = 1});  // Lines 0 and 3 share a set, and 1 has the other.
  CHECK((cache.use(tag_of(0)) == MissCause::cold));
  CHECK_FALSE(cache.use(tag_of(0)).has_value());
  CHECK((cache.use(tag_of(3)) == MissCause::cold));
  CHECK((cache.use(tag_of(0)) == MissCause::conflict));
  cache.use(tag_of(1));
  CHECK((cache.use(tag_of(3)) == MissCause::capacity));
  cache.tags.wipe();
  CHECK((cache.use(tag_of(3)) == MissCause::wiped));
  cache.tags.clean(3);
  CHECK((cache.use(tag_of(3)) == MissCause::revoked));
  CHECK((cache.use(tag_of(3, 1)) == MissCause::revoked));
}

TEST_CASE("a curve has exactly the misses of a fully associative cache of each size") {
  const std::uint32_t log_lines = GENERATE(0, 2, 5, 7);
  CountedCache drawing({.entries = 16, .ways = 2, .draws_curve = true});
  CountedCache real({.entries = 1U << log_lines, .ways = 1U << log_lines});
  Random random(1, "uses");
  for (int step = 0; step < 20'000; ++step) {
    const auto line = static_cast<std::uint32_t>(random.below(1 + random.below(200)));
    const std::uint64_t action = random.below(1000);
    for (CountedCache* cache : {&drawing, &real}) {
      if (action == 0) {
        cache->tags.wipe();
      } else if (action < 30) {
        cache->tags.clean(line / 4);
      } else {
        cache->use({line, line / 4});
      }
    }
  }
  CHECK(drawing.counts.misses_by_size.at(log_lines) == real.counts.payload_misses);
  CHECK(real.counts.causes[static_cast<std::size_t>(MissCause::conflict)] == 0);
}

}  // namespace hcasim::test
