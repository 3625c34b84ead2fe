#include "host_driver/verbs/fmr_pool.hpp"
#include "tests/host_driver/bench.hpp"

namespace hcasim::test {
namespace {

constexpr FmrAttributes small_fmr{.max_pages = 8, .max_maps = 32, .rights = read_and_write};

std::unique_ptr<FmrPool> pool_of(Bench& bench, std::uint32_t size, std::uint32_t watermark,
                                 std::uint32_t max_remaps, bool cache = false) {
  return *FmrPool::create(bench.pd(), {.size = size,
                                       .max_pages = 8,
                                       .watermark = watermark,
                                       .cache = cache,
                                       .rights = read_and_write,
                                       .max_remaps = max_remaps});
}

/// Maps one page at iova 0, and releases it at once.
PooledFmr& use_once(FmrPool& pool, BusAddress page) {
  PooledFmr& fmr = **pool.map({&page, 1}, {0});
  pool.release(fmr);
  return fmr;
}

}  // namespace

TEST_CASE("an FMR's keys count up, and start again after an unmap only with the bug") {
  using Keys = std::vector<std::uint32_t>;
  const auto [adapter, keys] = GENERATE(
      table<std::string, Keys>({{"tavor", {0x18, 0x20018, 0x40018, 0x60018, 0x80018}},
                                {"arbel", {0x1800, 0x02001800, 0x04001800, 0x06001800, 0x08001800}},
                                {"sinai", {0x80001800, 0x80001801, 0x80001802, 0x80001803, 0x80001804}}}));
  const bool bug = GENERATE(false, true);
  Keys expected = keys;
  if (bug) expected.back() = keys[1];
  on_bench({adapter, {bug ? "bug.fmr_key_reset=true" : "bug.fmr_key_reset=false"}}, [&](Bench& bench) {
    std::vector<Fmr> fmrs;
    while (fmrs.empty() || raw(fmrs.back().index()) < 0x18)
      fmrs.push_back(*Fmr::allocate(bench.pd(), small_fmr));
    Fmr& fmr = fmrs.back();
    Keys given{fmr.key().value};
    for (int map = 1; map <= 4; ++map) {
      if (map == 4) fmr.unmap();
      fmr.map(std::array{bench.page(0)}, {0});
      given.push_back(fmr.key().value);
    }
    SIM_EQUAL(given, expected);
  });
}

TEST_CASE("a Tavor FMR map is five steps of posted writes, and its unmap one write and SYNC_TPT") {
  on_bench({}, [](Bench& bench) {
    std::optional<Fmr> fmr;
    SIM_EQUAL(bench.commands_of([&] { fmr = *Fmr::allocate(bench.pd(), small_fmr); }), Names{"SW2HW_MPT"});
    const CardAddress ddr = bench.driver().device().ddr.first;
    const std::uint64_t entry =
        bench.driver().device().layout.mpt_base - ddr + 64 * std::uint64_t{raw(fmr->index())};
    const std::uint64_t mtt = bench.driver().mpt().query(fmr->index())->mtt_address - ddr;

    SIM_EQUAL(bench.commands_of([&] { fmr->map(std::array{bench.page(1), bench.page(2)}, {0x7000}); }),
              Names{});
    const auto writes = bench.take_writes(Bar::ddr);
    std::vector<std::uint64_t> offsets;
    std::vector<std::size_t> sizes;
    for (const Bench::Write& write : writes) {
      offsets.push_back(write.offset);
      sizes.push_back(write.data.size());
    }
    SIM_EQUAL(offsets, std::vector{entry, mtt, mtt + 8, entry + 0x08, entry + 0x10, entry});
    SIM_EQUAL(sizes, std::vector<std::size_t>{1, 8, 8, 4, 20, 1});
    SIM_CHECK(writes.at(0).data == filled(1, 0xF0) && writes.at(5).data == filled(1, 0));
    SIM_EQUAL(load_be64(writes[2].data), bench.page(2).value | 1);
    SIM_EQUAL(load_be32(writes[3].data), fmr->key().value);
    SIM_EQUAL(std::vector<std::uint64_t>(
                  {load_be64(writes[4].data), load_be64(writes[4].data, 8), load_be32(writes[4].data, 16)}),
              std::vector<std::uint64_t>{0x7000, 0x2000, fmr->key().value});

    SIM_EQUAL(fmr->deallocate(), Errno::ebusy);
    SIM_EQUAL(bench.commands_of([&] { fmr->unmap(); }), Names{"SYNC_TPT"});
    const auto unmapping = bench.take_writes(Bar::ddr);
    SIM_CHECK(unmapping.size() == 1 && unmapping[0].offset == entry && unmapping[0].data == filled(1, 0xF0));
    SIM_EQUAL(bench.commands_of([&] { SIM_EQUAL(fmr->deallocate(), Errno::ok); }), Names{});
  });
}

TEST_CASE("a mem-free FMR map is stores to ICM, with nothing on the bus") {
  on_bench({"arbel"}, [](Bench& bench) {
    Fmr fmr = *Fmr::allocate(bench.pd(), small_fmr);
    const std::uint64_t before = bench.counted(Counter::table_writes);
    SIM_EQUAL(bench.commands_of([&] { fmr.map(std::array{bench.page(1), bench.page(2)}, {0}); }), Names{});
    SIM_CHECK(bench.take_writes(Bar::ddr).empty());
    // The status twice, two pages, two keys, length and start.
    SIM_EQUAL(bench.counted(Counter::table_writes) - before, 8U);
    SIM_EQUAL(Fmr::allocate(bench.pd(), {.max_pages = 513, .max_maps = 1}).error(), Errno::einval);
  });
}

TEST_CASE("an old FMR key works from the cache after a remap, and fails once unmap has returned") {
  on_bench({GENERATE(from_range(all_adapters))}, [](Bench& bench) {
    Fmr fmr = *Fmr::allocate(bench.pd(), small_fmr);
    fmr.map(std::array{bench.page(1)}, {0});
    const Key old = fmr.key();
    bench.peer_write(old, {0}, filled(4, 1));
    fmr.map(std::array{bench.page(2)}, {0});
    SIM_EQUAL(bench.peer_write(fmr.key(), {0}, filled(4, 2)), Syndrome::none);
    SIM_EQUAL(bench.peer_write(old, {0}, filled(4, 3)), Syndrome::none);
    SIM_CHECK(bench.load(bench.page(1), 4) == filled(4, 3) && bench.load(bench.page(2), 4) == filled(4, 2));
    fmr.unmap();
    SIM_CHECK(!bench.peer_can_write(old, {0}));
    SIM_CHECK(!bench.peer_can_write(fmr.key(), {0}));
  });
}

TEST_CASE("an FMR refuses too many pages, an unaligned iova and too many maps") {
  on_bench({}, [](Bench& bench) {
    Fmr fmr = *Fmr::allocate(bench.pd(), {.max_pages = 1, .max_maps = 1});
    const std::array one{bench.page(0)};
    SIM_EQUAL(fmr.map(std::array{bench.page(0), bench.page(1)}, {0}), Errno::einval);
    SIM_EQUAL(fmr.map(one, {0x200}), Errno::einval);
    SIM_EQUAL(fmr.map(one, {0}), Errno::ok);
    SIM_EQUAL(fmr.map(one, {0}), Errno::einval);
    Fmr unused = *Fmr::allocate(bench.pd(), small_fmr);
    SIM_EQUAL(bench.commands_of([&] { Fmr::unmap(std::array{&fmr, &unused}); }), Names{"SYNC_TPT"});
    SIM_EQUAL(bench.commands_of([&] { Fmr::unmap({}); }), Names{});
    SIM_EQUAL(fmr.map(one, {0}), Errno::ok);
    SIM_EQUAL(bench.commands_of([&] { fmr.reinstall(); }), Names{"HW2SW_MPT", "SW2HW_MPT"});
    SIM_EQUAL(Fmr::allocate(bench.pd(), {.max_pages = 1, .shift = 32}).error(), Errno::einval);
  });
}

TEST_CASE("a pool of four with two remaps goes ABCDAB ABCD CDAB") {
  on_bench({}, [](Bench& bench) {
    const std::uint32_t first = 16 + bench.driver().allocations().mpt_entries;
    const auto pool = pool_of(bench, 4, 2, 2);
    std::string order;
    for (int use = 0; use < 14; ++use) {
      const Names commands = bench.commands_of([&] {
        order += static_cast<char>('A' + raw(use_once(*pool, bench.page(0)).index()) - first);
        pool->wait_for_flushes();
      });
      if (commands == Names{"SYNC_TPT"}) order += ' ';
    }
    SIM_EQUAL(order, std::string("ABCDAB ABCD CDAB "));
  });
}

TEST_CASE("SRP's pool is first flushed after 32000 uses") {
  on_bench({"arbel"}, [](Bench& bench) {
    const auto pool = pool_of(bench, 1024, 256, 32);
    int uses = 0;
    for (; bench.counted(Counter::pool_flushes) == 0; ++uses) {
      use_once(*pool, bench.page(0));
      pool->wait_for_flushes();
    }
    SIM_EQUAL(uses, 32000);
  });
}

TEST_CASE("the pool's cache gives the same key for the same pages, and an empty pool EAGAIN") {
  on_bench({}, [](Bench& bench) {
    const auto pool = pool_of(bench, 1, 8, 1, true);
    const Key key = use_once(*pool, bench.page(1)).key();
    SIM_EQUAL(pool->dirty_count(), 1U);
    bench.take_writes(Bar::ddr);
    SIM_EQUAL(use_once(*pool, bench.page(1)).key(), key);
    SIM_CHECK(bench.take_writes(Bar::ddr).empty());
    SIM_EQUAL(bench.counted(Counter::pool_hits), 1U);
    SIM_EQUAL(pool->map(std::array{bench.page(2)}, {0}).error(), Errno::eagain);
    SIM_EQUAL(pool->map(std::array{bench.page(1)}, {page_size}).error(), Errno::eagain);
    SIM_EQUAL(pool->map({}, {0}).error(), Errno::einval);
    pool->flush();
    SIM_CHECK(use_once(*pool, bench.page(1)).key() != key);
  });
}

TEST_CASE("a released pool FMR stays writable until a flush that takes used FMRs") {
  const bool bug = GENERATE(false, true);
  on_bench({"tavor", {bug ? "bug.flush_skips_used=true" : "bug.flush_skips_used=false"}}, [&](Bench& bench) {
    const Allocations before = bench.driver().allocations();
    auto pool = pool_of(bench, 4, 2, 32);
    const Key key = use_once(*pool, bench.page(1)).key();
    use_once(*pool, bench.page(2));
    SIM_CHECK(bench.peer_can_write(key, {0}));
    pool->flush();
    SIM_EQUAL(bench.peer_can_write(key, {0}), bug);
    SIM_EQUAL(bench.commands_of([&] { pool.reset(); }), Names(bug ? 2 : 0, "SYNC_TPT"));
    SIM_CHECK(bench.driver().allocations() == before);
  });
}

TEST_CASE("a background flush that takes used FMRs starves mappers") {
  const bool bug = GENERATE(false, true);
  on_bench(
      {"tavor", {bug ? "bug.background_flush_takes_used=true" : "bug.background_flush_takes_used=false"}},
      [&](Bench& bench) {
        const auto pool = pool_of(bench, 4, 1, 2);
        for (int use = 0; use < 5; ++use) use_once(*pool, bench.page(0));
        bench.platform().sleep_for(Time::from_us(6));
        SIM_EQUAL(bench.counted(Counter::pool_flushes), 0U);
        SIM_EQUAL(pool->map(std::array{bench.page(1)}, {0}).error(), bug ? Errno::eagain : Errno::ok);
      });
}

}  // namespace hcasim::test
