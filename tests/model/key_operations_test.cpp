#include "model/adapter/translation/key_operations.hpp"

#include "tests/support/catch.hpp"

namespace hcasim {
namespace {

struct PlainTables : Tables {
  explicit PlainTables(HcaLayout& hca) : Tables(hca) {}
  bool read(CardAddress address, Bytes into) override {
    return std::copy_n(bytes.begin() + static_cast<std::ptrdiff_t>(address.value), into.size(),
                       into.begin()) == into.end();
  }
  bool write(CardAddress address, ConstBytes data) override {
    return std::copy(data.begin(), data.end(), bytes.begin() + static_cast<std::ptrdiff_t>(address.value)) <=
           bytes.end();
  }
  std::vector<std::byte> bytes = std::vector<std::byte>(4096);
};

}  // namespace

TEST_CASE("a bind is refused for each rule that it alone breaks") {
  Mpt region{.bind_enable = true,
             .local_write = true,
             .region = true,
             .key = {17},
             .pd = Pd{1},
             .start = {0x1000},
             .length = 0x4000,
             .mtt_address = {0x800}};
  Mpt window{.key = {18}, .pd = Pd{1}};
  BindSegment bind{.remote_write = true,
                   .new_rkey = {0x100 | 18},
                   .region_lkey = {17},
                   .start = {0x3010},
                   .length = 0x1FF0};
  const int broken = GENERATE(range(0, 9));
  region.bind_enable = broken != 1;
  region.local_write = broken != 2;
  if (broken == 3) region.pd = Pd{2};
  if (broken == 4) window.pd = Pd{2};
  if (broken == 5) ++bind.length;
  if (broken == 6) bind.region_lkey.value |= 0x100;
  if (broken == 7) region.window_limit = region.window_count = 1;
  window.region = broken == 8;

  HcaLayout layout{.log_mpts = 5};
  PlainTables tables(layout);
  tables.write_mpt(MptIndex{17}, region);
  tables.write_mpt(MptIndex{18}, window);
  CHECK(bind_window(tables, Chip::tavor, Pd{1}, bind) == (broken == 0));
  CHECK(tables.read_mpt(MptIndex{17})->window_count == (broken == 0 ? 1 : region.window_count));
  CHECK(tables.read_mpt(MptIndex{18})->mtt_address.value == (broken == 0 ? 0x810 : 0));
}

}  // namespace hcasim
