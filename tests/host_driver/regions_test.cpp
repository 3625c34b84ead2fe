// Bring-up, commands and ordinary regions.

#include "tests/host_driver/bench.hpp"

namespace hcasim::test {
namespace {

Names operator+(Names first, const Names& second) {
  first.insert(first.end(), second.begin(), second.end());
  return first;
}

std::vector<Extent> scattered_pages(Bench& bench, std::uint64_t count) {
  std::vector<Extent> pages;
  pages.reserve(count);
  for (std::uint64_t i = 0; i < count; ++i) pages.push_back({bench.page(i), page_size});
  return pages;
}

/// The values written to the HCR's word at `offset`.
std::vector<std::uint32_t> hcr_words(const std::vector<Bench::Write>& writes, std::uint64_t offset) {
  std::vector<std::uint32_t> words;
  for (const Bench::Write& write : writes) {
    if (write.offset == reg::hcr + offset) words.push_back(load_be32(write.data));
  }
  return words;
}

}  // namespace

TEST_CASE("bring-up and shutdown give their commands in the chip's order") {
  const std::string adapter = GENERATE(from_range(all_adapters));
  on_bench({adapter}, [&](Bench& bench) {
    const bool tavor = adapter == "tavor";
    const Names queue{"WRITE_MTT", "SW2HW_MPT", "SW2HW_EQ"};
    const Names start = tavor ? Names{"SYS_EN", "QUERY_FW", "QUERY_DDR", "QUERY_DEV_LIM"}
                              : Names{"QUERY_FW",     "ENABLE_LAM",  "MAP_FA",  "RUN_FW",  "QUERY_DEV_LIM",
                                      "SET_ICM_SIZE", "MAP_ICM_AUX", "MAP_ICM", "MAP_ICM", "MAP_ICM"};
    const Names expected = start + Names{"INIT_HCA", "QUERY_ADAPTER", "SW2HW_MPT"} + queue + queue + queue +
                           Names{"MAP_EQ", "MAP_EQ", "NOP", "INIT_IB"};
    Names given = bench.take_commands();
    given.resize(expected.size());
    SIM_EQUAL(given, expected);

    bench.client->endpoints.clear();
    bench.client->progress.reset();
    bench.client->pd.reset();
    SIM_EQUAL(bench.driver().allocations().mpt_entries, 4U);
    const Names stop =
        tavor ? Names{"SYS_DIS"} : Names{"UNMAP_ICM", "UNMAP_ICM", "UNMAP_ICM", "UNMAP_ICM_AUX", "UNMAP_FA"};
    SIM_EQUAL(bench.commands_of([&] { bench.driver().shut_down(); }),
              Names{"CLOSE_IB", "MAP_EQ", "MAP_EQ"} + Names(3, "HW2SW_EQ") + Names(4, "HW2SW_MPT") +
                  Names{"CLOSE_HCA"} + stop);
    SIM_EQUAL(bench.driver().nop(), Errno::enxio);
  });
}

TEST_CASE("more callers than command slots all get their own answers") {
  on_bench({"sinai"}, [](Bench& bench) {
    bench.in_parallel(40, [&](std::uint32_t i) {
      const Status status = bench.driver().commands().run({i % 2 == 0 ? Opcode::NOP : Opcode{0x77}}).status;
      SIM_EQUAL(status, i % 2 == 0 ? Status::ok : Status::bad_opcode);
    });
  });
}

TEST_CASE("a polled command takes no interrupt") {
  on_bench({"tavor", {"driver.poll_commands=true"}}, [](Bench& bench) {
    const std::uint64_t interrupts = bench.counted(Counter::interrupts);
    bench.take_writes(Bar::control);
    SIM_CHECK(get_dma_mr(bench.pd(), Access::local_write));
    SIM_EQUAL(hcr_words(bench.take_writes(Bar::control), 0x18),
              std::vector<std::uint32_t>{0x0080000D, 0x0080100F});
    SIM_EQUAL(bench.counted(Counter::interrupts), interrupts);
  });
}

TEST_CASE("reg_phys_mr is WRITE_MTT and SW2HW_MPT, and dereg_mr is HW2SW_MPT alone") {
  on_bench({GENERATE(from_range(all_adapters))}, [](Bench& bench) {
    const std::vector<Extent> buffers{
        {bench.page(5) + 0x200, 0xE00}, {bench.page(9), 0x1000}, {bench.page(3), 0x100}};
    MemoryRegion region;
    SIM_EQUAL(
        bench.commands_of([&] { region = *reg_phys_mr(bench.pd(), buffers, {0x70000200}, read_and_write); }),
        Names{"WRITE_MTT", "SW2HW_MPT"});
    const auto writes = bench.take_writes(Bar::control);
    SIM_EQUAL(hcr_words(writes, 0x18), std::vector<std::uint32_t>{0x00C00011, 0x00C0000D});
    SIM_EQUAL(hcr_words(writes, 0x08), std::vector<std::uint32_t>{4, raw(region.index())});

    std::array<MttEntry, 4> entries;
    SIM_EQUAL(bench.driver().mtt().read(region.mtt().address(), entries), Errno::ok);
    SIM_EQUAL(entries[0].value, bench.page(5).value + 1);
    SIM_EQUAL(entries[3].value, 0U);
    SIM_EQUAL(bench.driver().mpt().query(region.index())->length, 0x1F00U);

    const Key key = region.key();
    const Data data = pattern(0x1F00, 1);
    SIM_EQUAL(bench.peer_write(key, {0x70000200}, data), Syndrome::none);
    SIM_CHECK(bench.load(bench.page(9), 0x1000) == Data(data.begin() + 0xE00, data.begin() + 0x1E00));
    SIM_CHECK(!bench.peer_can_write(key, {0x700001FF}));
    SIM_CHECK(!bench.peer_can_write(key, {0x70002100}));

    SIM_EQUAL(bench.commands_of([&] { region.deregister(); }), Names{"HW2SW_MPT"});
    SIM_EQUAL(hcr_words(bench.take_writes(Bar::control), 0x18), std::vector<std::uint32_t>{0x00C0100F});
    SIM_EQUAL(bench.peer_write(key, {0x70000200}, data), Syndrome::remote_access);
  });
}

TEST_CASE("WRITE_MTT takes 510 entries at most, and an even number") {
  on_bench({}, [](Bench& bench) {
    using Counts = std::vector<std::uint32_t>;
    for (const auto& [pages, counts] : {std::pair{1, Counts{2}},
                                        {8, {8}},
                                        {9, {10}},
                                        {129, {130}},
                                        {510, {510}},
                                        {511, {510, 2}},
                                        {512, {510, 2}},
                                        {1021, {510, 510, 2}}}) {
      bench.take_writes(Bar::control);
      const MemoryRegion region =
          *reg_phys_mr(bench.pd(), scattered_pages(bench, pages), {0x1000}, read_and_write);
      Counts given = hcr_words(bench.take_writes(Bar::control), 0x08);
      given.pop_back();
      SIM_EQUAL(given, counts);
    }
  });
}

TEST_CASE("the direct path writes each MTT entry itself, unless the DDR is hidden") {
  const bool hidden = GENERATE(false, true);
  on_bench({"tavor", {hidden ? "adapter.ddr_hidden=true" : "adapter.ddr_hidden=false"}}, [&](Bench& bench) {
    MemoryRegion region;
    const Names commands = bench.commands_of([&] {
      region = *reg_phys_mr(bench.pd(), scattered_pages(bench, 3), {0}, read_and_write, MttPath::direct);
    });
    SIM_EQUAL(commands, hidden ? Names{"WRITE_MTT", "SW2HW_MPT"} : Names{"SW2HW_MPT"});
    SIM_EQUAL(bench.take_writes(Bar::ddr).size(), hidden ? 0U : 3U);
    SIM_EQUAL(bench.peer_write(region.key(), {2 * page_size}, filled(4, 7)), Syndrome::none);
    SIM_CHECK(bench.load(bench.page(2), 4) == filled(4, 7));
  });
}

TEST_CASE("the DMA region is one untranslated entry") {
  on_bench({}, [](Bench& bench) {
    MemoryRegion region;
    SIM_EQUAL(bench.commands_of([&] { region = *get_dma_mr(bench.pd(), Access::local_write); }),
              Names{"SW2HW_MPT"});
    const auto writes = bench.take_writes(Bar::control);
    const BusAddress mailbox{std::uint64_t{hcr_words(writes, 0)[0]} << 32 | hcr_words(writes, 4)[0]};
    SIM_EQUAL(load_be32(bench.load(mailbox, 4)), 0xF0020F00U);
    SIM_CHECK(!bench.peer_can_write(region.key(), {bench.page(0).value}));
    region = *get_dma_mr(bench.pd(), read_and_write);
    SIM_CHECK(bench.peer_can_write(region.key(), {bench.page(0).value}));
  });
}

TEST_CASE("the page shift bug sends the peer's bytes to the wrong page") {
  const bool bug = GENERATE(false, true);
  on_bench({"tavor", {bug ? "bug.page_shift=true" : "bug.page_shift=false"}}, [&](Bench& bench) {
    const BusAddress base = bench.page(0);
    const std::vector<Extent> buffers{{base + 0x13000, 0xD000}, {base + 0x40000, 0x10000}};
    const MemoryRegion region = *reg_phys_mr(bench.pd(), buffers, {0}, read_and_write);
    bench.peer_write(region.key(), {0}, filled(4, 9));
    SIM_CHECK(bench.load(bug ? base : base + 0x13000, 4) == filled(4, 9));
  });
}

TEST_CASE("a mem-free region that is alone in its chunk maps and unmaps it") {
  on_bench({"arbel", {"driver.mtt_writes=direct"}}, [](Bench& bench) {
    const Allocations before = bench.driver().allocations();
    // 4096 segments fill a chunk, so they cannot share the first one.
    const std::vector<Extent> pages = scattered_pages(bench, 4096 * mtt_segment_entries);
    MemoryRegion region;
    SIM_EQUAL(bench.commands_of([&] { region = *reg_phys_mr(bench.pd(), pages, {0}, read_and_write); }),
              Names{"MAP_ICM", "SW2HW_MPT"});
    SIM_CHECK(bench.peer_can_write(region.key(), {region.length() - 1}));
    SIM_EQUAL(bench.commands_of([&] { region.deregister(); }), Names{"HW2SW_MPT", "UNMAP_ICM"});
    SIM_CHECK(bench.driver().allocations() == before);
  });
}

TEST_CASE("a full MPT or MTT gives ENOMEM, leaks nothing, and serves again after a free") {
  const std::string setting = GENERATE("tpt.mpt_entries=32", "tpt.mtt_segments=64");
  on_bench({GENERATE("tavor", "sinai"), {setting}}, [](Bench& bench) {
    const auto try_one = [&] {
      return reg_phys_mr(bench.pd(), scattered_pages(bench, 2), {0}, read_and_write);
    };
    std::vector<MemoryRegion> regions;
    for (auto region = try_one(); region; region = try_one()) regions.push_back(*std::move(region));
    const Allocations full = bench.driver().allocations();
    SIM_CHECK(bench.driver().mpt().available() == 0 || bench.driver().mtt().largest_range() == 0);
    SIM_EQUAL(try_one().error(), Errno::enomem);
    SIM_CHECK(bench.driver().allocations() == full);
    regions.pop_back();
    SIM_EQUAL(try_one().error(), Errno::ok);
  });
}

TEST_CASE("tables that do not fit the card are refused with their parameter's name") {
  const Names failures = failures_on_bench({"tavor", {"tpt.mtt_segments=4194304"}}, [](Bench&) {});
  REQUIRE(failures.size() == 1);
  CHECK_THAT(failures.front(), ContainsSubstring("tpt.mtt_segments"));
}

}  // namespace hcasim::test
