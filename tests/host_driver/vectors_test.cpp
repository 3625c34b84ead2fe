// The allocators and the arithmetic of keys and pages, which need no adapter.

#include "host_driver/core/keys.hpp"
#include "host_driver/core/mpt_table.hpp"
#include "host_driver/core/mtt_table.hpp"
#include "host_driver/modes/parts/pieces.hpp"
#include "host_driver/os/mappings.hpp"
#include "tests/support/catch.hpp"

namespace hcasim {
namespace {

constexpr std::uint32_t default_mpt_entries = 1U << 17;

/// The shift and then the pages, or nothing for EINVAL.
std::vector<std::uint64_t> shift_and_pages(const std::vector<Extent>& buffers, std::uint64_t iova,
                                           bool faulty) {
  Result<unsigned> shift = pick_page_shift(buffers, {iova}, faulty);
  if (!shift) return {};
  std::vector<BusAddress> pages;
  for (const Extent& buffer : buffers) append_pages(pages, buffer, *shift);
  std::vector<std::uint64_t> numbers{*shift};
  for (const BusAddress page : pages) numbers.push_back(page.value);
  return numbers;
}

}  // namespace

TEST_CASE("each chip forms its first key from the allocator's value in its own way") {
  const auto [value, tavor, arbel, sinai] =
      GENERATE(table<std::uint32_t, std::uint32_t, std::uint32_t, std::uint32_t>(
          {{0x10, 0x10, 0x1000, 0x1000},
           {0x18, 0x18, 0x1800, 0x80001800},
           {0x20011, 0x20011, 0x02001100, 0x02001100},
           {0xFFFE1234, 0xFFFE1234, 0xFE1234FF, 0x7E123400}}));
  for (const auto& [chip, expected] :
       {std::pair{Chip::tavor, tavor}, {Chip::arbel, arbel}, {Chip::sinai, sinai}}) {
    const KeyFormat format{chip, default_mpt_entries};
    CHECK(format.key(format.first(value)) == Key{expected});
    CHECK(raw(format.index(Key{expected})) == value % default_mpt_entries);
  }
}

TEST_CASE("an FMR's last key is one step short of its first") {
  const auto [chip, maps, last] = GENERATE(table<Chip, std::uint32_t, std::uint32_t>(
      {{Chip::tavor, 32767, 0xFFFE0018}, {Chip::arbel, 32767, 0xFE0018FF}, {Chip::sinai, 255, 0x800018FF}}));
  const KeyFormat format{chip, default_mpt_entries};
  CHECK(format.max_maps() == maps);
  HardwareKey key = format.first(0x18);
  for (std::uint32_t i = 0; i < maps; ++i) key = format.next(key);
  CHECK(format.key(key) == Key{last});
  CHECK(format.next(key) == format.first(0x18));
}

TEST_CASE("the key allocator takes the lowest index, and a new tag after every free") {
  KeyAllocator keys({Chip::tavor, default_mpt_entries}, 16);
  CHECK(keys.allocate() == HardwareKey{0x10});
  CHECK(keys.allocate() == HardwareKey{0x11});
  keys.free({0x10});
  CHECK(keys.allocate() == HardwareKey{0x20010});
  CHECK(keys.allocate() == HardwareKey{0x20012});
  keys.free({0x11});
  keys.free({0x20010});
  CHECK(keys.allocate() == HardwareKey{0x60010});
}

TEST_CASE("an attempt on a full table also moves the tag") {
  KeyAllocator keys({Chip::tavor, 32}, 31);
  CHECK(keys.allocate() == HardwareKey{31});
  CHECK_FALSE(keys.allocate());
  keys.free({31});
  CHECK(keys.allocate() == HardwareKey{2 * 32 + 31});
}

TEST_CASE("the buddy allocator splits the lowest of the smallest blocks, and joins them again") {
  Buddy buddy(16);
  CHECK(buddy.allocate(0) == 0U);
  CHECK(buddy.allocate(2) == 4U);
  CHECK(buddy.allocate(0) == 1U);
  CHECK(buddy.allocate(1) == 2U);
  CHECK(buddy.largest_block() == 8);
  CHECK_FALSE(buddy.allocate(4));
  buddy.free(0, 0);
  buddy.free(4, 2);
  CHECK(buddy.allocate(1) == 4U);
  for (const auto& [first, order] : {std::pair{4U, 1U}, {1U, 0U}, {2U, 1U}}) buddy.free(first, order);
  CHECK(buddy.allocate(4) == 0U);
  CHECK(buddy.free_units() == 0);
}

TEST_CASE("a buddy allocator of any size hands out every unit once") {
  Buddy buddy(11);
  std::vector<std::uint32_t> units;
  while (const auto unit = buddy.allocate(0)) units.push_back(*unit);
  CHECK(units == std::vector<std::uint32_t>{10, 8, 9, 0, 1, 2, 3, 4, 5, 6, 7});
}

TEST_CASE("an MTT range is the least power of two of segments that holds its pages") {
  const auto [pages, order] = GENERATE(table<std::uint64_t, unsigned>(
      {{1, 0}, {8, 0}, {9, 1}, {129, 5}, {256, 5}, {510, 6}, {512, 6}, {1021, 7}, {262144, 15}}));
  CHECK(mtt_order(pages) == order);
}

TEST_CASE("reg_phys_mr picks the largest page size that the joints and the iova allow") {
  using Numbers = std::vector<std::uint64_t>;
  const auto check = [](const std::vector<Extent>& buffers, std::uint64_t iova, const Numbers& faulty,
                        const Numbers& corrected) {
    CHECK(shift_and_pages(buffers, iova, true) == faulty);
    CHECK(shift_and_pages(buffers, iova, false) == corrected);
  };
  check({{{0x100000}, 0x1000}}, 0x100000, {12, 0x100000}, {31, 0});
  check({{{0x100800}, 0x1000}}, 0x100800, {13, 0x100000}, {31, 0});
  check({{{0x1FF000}, 0x2000}}, 0x1FF000, {22, 0}, {31, 0});
  check({{{0x10000}, 0x10000}, {{0x40000}, 0x8000}}, 0x10000, {17, 0, 0x40000}, {17, 0, 0x40000});
  check({{{0x5200}, 0xE00}, {{0x9000}, 0x1000}, {{0x3000}, 0x100}}, 0x70000200, {12, 0x5000, 0x9000, 0x3000},
        {12, 0x5000, 0x9000, 0x3000});
  check({{{0x5000}, 0x800}, {{0x9000}, 0x1000}}, 0x5000, {}, {});
  check({{{0x5200}, 0x100}}, 0x5000, {}, {});

  const std::vector<Extent> skewed{{{0x13000}, 0xD000}, {{0x40000}, 0x10000}};
  CHECK(shift_and_pages(skewed, 0, true) == Numbers{17, 0, 0x40000});
  CHECK(shift_and_pages(skewed, 0, false).front() == 12);
  CHECK(shift_and_pages(skewed, 0, false).size() == 1 + 29);
}

TEST_CASE("a region's entry is encoded word for word") {
  Mpt entry = region_entry(Pd{5}, Access::local_write | Access::remote_read | Access::remote_write);
  entry.key = {0x20011};
  entry.start = {0x70000200};
  entry.length = 0x1F00;
  entry.mtt_address = {0xFC'E000'0400};
  const std::array<std::uint32_t, 16> expected{0xF0023D00, 0, 0x20011, 5, 0,    0x70000200, 0,
                                               0x1F00,     0, 0,       0, 0xFC, 0xE0000400};
  for (std::size_t i = 0; i < expected.size(); ++i) CHECK(load_be32(encode(entry), 4 * i) == expected[i]);
}

TEST_CASE("pieces merge into one run only across page boundaries, and up to the page limit") {
  const std::vector<Extent> pieces{
      {{0x5200}, 0xE00}, {{0x9000}, 0x2000}, {{0x3200}, 0xE00}, {{0x4000}, 0x100}};
  const Buffer buffer{.length = 0x3D00, .pieces = pieces};
  CHECK(count_runs(buffer, 8) == 2);
  CHECK(reach_of_runs(buffer, 1, 8) == 0x2E00);
  CHECK(reach_of_runs(buffer, 1, 2) == 0x1E00);
  CHECK(count_runs(buffer, 1) == 5);
  CHECK(count_runs(buffer, PieceCursor::contiguous) == 3);
  CHECK(reach_of_runs(buffer, 3, PieceCursor::contiguous) == buffer.length);
}

TEST_CASE("unmapping the middle of a mapping leaves its two ends") {
  Mappings mappings;
  mappings.add({10, 20});
  mappings.add({20, 30});
  mappings.remove({12, 15});
  CHECK(mappings.all_in({0, 100}) == std::vector<PageRange>{{10, 12}, {15, 20}, {20, 30}});
  CHECK(mappings.first_hole({10, 30}) == PageRange{12, 15});
  CHECK_FALSE(mappings.first_hole({15, 30}));
  CHECK(mappings.mapped_pages({11, 21}) == 7);
}

}  // namespace hcasim
