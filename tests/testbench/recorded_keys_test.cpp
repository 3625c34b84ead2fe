#include "testbench/protocol/recorded_keys.hpp"

#include <list>

#include "base/random.hpp"
#include "tests/support/catch.hpp"

namespace hcasim::test {
namespace {

/// `keys` are in the order of their calls.
const RecordedKey* best_by_looking_at_all(const std::list<RecordedKey>& keys, const Buffer& buffer,
                                          Access rights) {
  const RecordedKey* best = nullptr;
  std::uint64_t best_reach = 1;
  for (const RecordedKey& key : keys) {
    const std::uint64_t reach = std::min(buffer.length, key.reach_from(buffer.address));
    if ((key.rights & rights) != rights || reach < best_reach) continue;
    best = &key;
    best_reach = reach;
  }
  return best;
}

}  // namespace

TEST_CASE("of the recorded keys that reach furthest into a buffer, the latest is chosen") {
  Random random(0, "recorded keys");
  const auto any_rights = [&] {
    return std::array{Access::remote_read, Access::remote_write, remote_rights}[random.below(3)];
  };
  std::list<RecordedKey> keys;
  RecordedKeyIndex index;
  for (int step = 0; step < 3000; ++step) {
    if (keys.empty() || random.chance(0.55)) {
      index.add(keys.emplace_back(RecordedKey{{random.below(500)}, 1 + random.below(60), any_rights()}));
    } else {
      const auto gone = std::next(keys.begin(), static_cast<std::ptrdiff_t>(random.below(keys.size())));
      index.remove(*gone);
      keys.erase(gone);
    }
    const Buffer buffer{{random.below(600)}, 1 + random.below(50)};
    const Access rights = any_rights();
    REQUIRE(index.best_for(buffer, rights) == best_by_looking_at_all(keys, buffer, rights));
  }
}

}  // namespace hcasim::test
