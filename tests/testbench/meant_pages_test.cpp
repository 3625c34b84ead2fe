#include "testbench/audit/meant_pages.hpp"

#include <set>
#include <tuple>

#include "base/random.hpp"
#include "tests/support/catch.hpp"

namespace hcasim::test {

TEST_CASE("the audit's shortcut to the meant pages agrees with a plain set of them") {
  constexpr std::uint32_t slots = 3;
  constexpr std::uint64_t pages = 8;
  using SlotHolderPage = std::tuple<std::uint32_t, GrantId, std::uint64_t>;
  std::set<SlotHolderPage> plain;
  MeantPages meant;
  Random random(1, "meant pages");
  std::array<int, 2> answers{};

  for (int step = 0; step < 20'000; ++step) {
    const auto slot = static_cast<std::uint32_t>(random.below(slots));
    const auto holder = static_cast<GrantId>(random.below(2));
    const Extent range{{random.below(pages * page_size)}, 1 + random.below(3 * page_size)};
    const std::uint64_t first = range.address.page_number();
    const std::uint64_t end = first + range.address.pages_spanned(range.length);

    const std::uint64_t action = random.below(10);
    if (action < 4) {
      meant.add(slot, holder, {&range, 1});
      for (std::uint64_t page = first; page < end; ++page) plain.emplace(slot, holder, page);
      if (action == 0) REQUIRE(meant.covers(holder, {&range, 1}));
    } else if (action == 4) {
      meant.remove(slot, holder);
      std::erase_if(plain, [&](const SlotHolderPage& entry) {
        return std::get<0>(entry) == slot && std::get<1>(entry) == holder;
      });
    } else if (action == 5) {
      meant.remove_all(slot);
      std::erase_if(plain, [&](const SlotHolderPage& entry) { return std::get<0>(entry) == slot; });
    } else {
      bool covered = true;
      for (std::uint64_t page = first; page < end; ++page) {
        covered &= plain.contains({0, holder, page}) || plain.contains({1, holder, page}) ||
                   plain.contains({2, holder, page});
      }
      REQUIRE(meant.covers(holder, {&range, 1}) == covered);
      ++answers[covered ? 1 : 0];
    }
  }
  CHECK(answers[0] > 500);
  CHECK(answers[1] > 500);
}

}  // namespace hcasim::test
