#include "tests/host_driver/mode_bench.hpp"

namespace hcasim::test {
namespace {

constexpr VirtualAddress arena{gib};

/// The process starts with 64 pages mapped at `arena`.
void with_cache(std::string_view name, const Names& settings,
                const std::function<void(Bench&, ModeBench&)>& body) {
  on_mode_bench(name, {.settings = settings, .user_space = true}, [&](Bench& bench) {
    SIM_CHECK(bench.process().map(64 * page_size, arena));
    ModeBench modes(bench, name, 2);
    body(bench, modes);
  });
}

}  // namespace

TEST_CASE("after its pages change, the peer reads old data only if the coherence missed it") {
  const auto [coherence, stale_after] =
      GENERATE(table<std::string, Names>({{"none", {"munmap", "mremap", "discard"}},
                                          {"hooks", {"discard"}},
                                          {"notify", {}},
                                          {"remap", {}},
                                          {"reserve", {}}}));
  const std::string change = GENERATE("munmap", "mremap", "discard");
  const bool stale = std::count(stale_after.begin(), stale_after.end(), change) > 0;
  const bool moves = coherence == "reserve" && change != "discard";
  CAPTURE(change);
  with_cache("pin_cache", {"pin_cache.coherence=" + coherence}, [&](Bench& bench, ModeBench& modes) {
    AddressSpace& process = bench.process();
    process.write(arena, filled(page_size, 1));
    SIM_CHECK(modes.send(arena, page_size) == filled(page_size, 1));
    VirtualAddress again = arena;
    if (change == "discard") process.discard(arena, page_size);
    if (change == "munmap") process.unmap(arena, page_size);
    if (change == "mremap") SIM_CHECK(process.remap(arena, page_size, page_size, arena + gib));
    if (change != "discard") again = *process.map(page_size, arena);
    SIM_EQUAL(again != arena, moves);
    process.write(again, filled(page_size, 2));
    SIM_CHECK(modes.send(again, page_size) == filled(page_size, stale ? 1 : 2));
  });
}

TEST_CASE("each cure has its own price: a registration, a cache wipe or address space") {
  struct Price {
    std::string coherence;
    Names commands;
    std::int64_t pinned_pages;
    std::int64_t reserved_pages;
  };
  const Price price = GENERATE(Price{"notify", {"HW2SW_MPT", "WRITE_MTT", "SW2HW_MPT"}, 2, 0},
                               Price{"remap", {"WRITE_MTT", "SYNC_TPT"}, 2, 0},
                               Price{"reserve", {"WRITE_MTT", "SW2HW_MPT"}, 4, 2});
  with_cache("pin_cache", {"pin_cache.coherence=" + price.coherence}, [&](Bench& bench, ModeBench& modes) {
    modes.send(arena, 2 * page_size);
    bench.take_commands();
    bench.process().unmap(arena, 2 * page_size);
    modes.send(*bench.process().map(2 * page_size, arena), 2 * page_size);
    SIM_EQUAL(bench.take_commands(), price.commands);
    SIM_EQUAL(bench.level(Gauge::pinned_bytes), price.pinned_pages * 4096);
    SIM_EQUAL(bench.level(Gauge::reserved_address_bytes), price.reserved_pages * 4096);
    modes.mode.reset();
    SIM_EQUAL(bench.level(Gauge::reserved_address_bytes), 0);
  });
}

TEST_CASE("the cache evicts the least recently used registration at either limit") {
  const std::string limit =
      GENERATE("pin_cache.max_regions=2", "pin_cache.max_bytes=8KiB", "os.lock_limit=8KiB");
  with_cache("pin_cache", {limit}, [](Bench& bench, ModeBench& modes) {
    std::string outcomes;
    for (const std::uint64_t page : {0, 2, 0, 4, 0, 2}) {
      const std::uint64_t hits = bench.counted(Counter::pin_cache_hits);
      modes.send(arena + page * page_size, 8);
      outcomes += bench.counted(Counter::pin_cache_hits) > hits ? 'h' : 'm';
    }
    SIM_EQUAL(outcomes, std::string("mmhmhm"));
    SIM_EQUAL(bench.counted(Counter::pin_cache_evictions), 2U);
  });
}

TEST_CASE("overlapping buffers merge into one registration, and one in use lasts until its request ends") {
  with_cache("pin_cache", {}, [](Bench& bench, ModeBench& modes) {
    Exposure first = modes.expose({arena, 2 * page_size}, 1);
    modes.send(arena + page_size, 2 * page_size);
    SIM_CHECK(bench.peer_can_write(first.chunks[0].key, arena));
    SIM_EQUAL(bench.commands_of([&] { modes.finish(first); }), Names{"HW2SW_MPT"});
    SIM_EQUAL(bench.commands_of([&] { modes.send(arena, 3 * page_size); }), Names{});
    SIM_EQUAL(bench.process().locked_bytes(), 3 * page_size);
    SIM_EQUAL(bench.counted(Counter::cache_growths), 1U);
  });
}

TEST_CASE("buffers that only share a page are neither dropped nor merged") {
  const std::string merge = GENERATE("true", "false");
  with_cache("pin_cache", {"pin_cache.merge=" + merge}, [](Bench& bench, ModeBench& modes) {
    // Each of the six touches two or three pages: 13 in all, of which five are held twice.
    constexpr std::uint64_t length = 5000;
    for (const std::uint64_t chunk : {0, 1, 2, 5, 4, 3, 0, 1, 2, 3, 4, 5})
      modes.send(arena + 32 + chunk * length, length);
    SIM_EQUAL(bench.counted(Counter::pin_cache_misses), 6U);
    SIM_EQUAL(bench.counted(Counter::pin_cache_hits), 6U);
    SIM_EQUAL(bench.counted(Counter::cache_growths), 0U);
    SIM_EQUAL(bench.process().locked_bytes(), 13 * page_size);
    SIM_EQUAL(bench.level(Gauge::pinned_bytes), 8 * 4096);
  });
}

TEST_CASE("a change to a page that two registrations share reaches both") {
  const std::string coherence = GENERATE("notify", "remap", "reserve");
  with_cache("pin_cache", {"pin_cache.coherence=" + coherence}, [&](Bench& bench, ModeBench& modes) {
    constexpr std::uint64_t length = 6000;
    for (const VirtualAddress start : {arena, arena + length}) modes.send(start, length);
    bench.process().discard(arena + page_size, page_size);
    bench.process().write(arena, filled(2 * length, 2));
    for (const VirtualAddress start : {arena, arena + length})
      SIM_CHECK(modes.send(start, length) == filled(length, 2));
    bench.process().unmap(arena, 3 * page_size);
    SIM_EQUAL(bench.level(Gauge::reserved_address_bytes), coherence == "reserve" ? 3 * 4096 : 0);
  });
}

TEST_CASE("pin_all pins every mapping as it appears, and lets go of one that is gone") {
  with_cache("pin_all", {}, [](Bench& bench, ModeBench& modes) {
    SIM_EQUAL(bench.level(Gauge::pinned_bytes), 64 * 4096);
    const VirtualAddress added = *bench.process().map(2 * page_size, arena + 64 * page_size);
    SIM_EQUAL(bench.level(Gauge::pinned_bytes), 66 * 4096);
    SIM_EQUAL(bench.commands_of([&] { SIM_EQUAL(modes.send(added - 4, 8).size(), 8U); }), Names{});
    bench.process().unmap(added, 2 * page_size);
    SIM_EQUAL(bench.level(Gauge::pinned_bytes), 64 * 4096);

    const VirtualAddress vast = *bench.process().map(512 * gib);
    SIM_CHECK(modes.send(vast + gib, 8) == filled(8, 0));
    SIM_EQUAL(bench.counted(Counter::fallbacks), 1U);
  });
}

}  // namespace hcasim::test
