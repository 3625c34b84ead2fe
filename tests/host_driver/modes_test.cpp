#include "tests/host_driver/mode_bench.hpp"

namespace hcasim::test {
namespace {

/// Scattered pages, long extents and pieces that start in mid-page, all within one slot's own memory.
std::vector<Extent> random_pieces(Bench& bench, Random& random, std::uint32_t slot, std::uint64_t length) {
  std::vector<Extent> pieces;
  const std::uint64_t style = random.below(3);
  for (std::uint64_t left = length; left > 0; left -= pieces.back().length) {
    const std::uint64_t offset =
        pieces.empty() || (style == 0 && random.chance(0.5)) ? random.below(page_size) : 0;
    const std::uint64_t pages = style == 1 ? 1 + random.below(8) : 1;
    pieces.push_back({bench.page(std::uint64_t{slot} * 1000 + pieces.size() * 8) + offset,
                      std::min(left, pages * page_size - offset)});
  }
  return pieces;
}

/// Moves a random buffer in a random direction, and returns whether every byte arrived.
bool random_transfer_arrives(Bench& bench, ModeBench& modes, Random& random, std::uint32_t slot) {
  const std::array<std::uint64_t, 3> lengths{1, ModeBench::max_transfer,
                                             1 + random.below(ModeBench::max_transfer)};
  Buffer buffer{.length = lengths[random.below(3)],
                .direction = random.chance(0.5) ? Direction::read : Direction::write};
  std::vector<Extent> pieces;
  if (AddressSpace* process = bench.client->process.get()) {
    buffer.address = {gib + slot * mib + random.below(96 * kib)};
    if (random.chance(0.2)) process->unmap(buffer.address, page_size);
    if (random.chance(0.2)) process->discard(buffer.address, buffer.length);
    process->ensure_mapped(buffer.address, buffer.length);
    process->touch(buffer.address, buffer.length);
    process->frames_of(buffer.address, buffer.length, pieces);
  } else {
    pieces = random_pieces(bench, random, slot, buffer.length);
    buffer.pieces = pieces;
  }

  const Data data = pattern(buffer.length, random.next());
  const std::size_t connection = random.below(bench.client->endpoints.size());
  if (buffer.direction == Direction::write) {
    ConstBytes left = data;
    for (const Extent& piece : pieces)
      bench.platform().store(piece.address,
                             std::exchange(left, left.subspan(piece.length)).first(piece.length));
    return modes.transfer(buffer, {}, slot, connection) == data;
  }
  modes.transfer(buffer, data, slot, connection);
  Data arrived;
  for (const Extent& piece : pieces) {
    const Data part = bench.load(piece.address, piece.length);
    arrived.insert(arrived.end(), part.begin(), part.end());
  }
  return arrived == data;
}

void soak(std::string_view name, BenchOptions options) {
  options.connections = 2;
  options.send_depth = 4;
  on_mode_bench(name, options, [&](Bench& bench) {
    const Allocations before = bench.driver().allocations();
    ModeBench modes(bench, name, 4);
    bench.in_parallel(4, [&](std::uint32_t slot) {
      Random random(slot, name);
      int arrived = 0;
      for (int i = 0; i < 12; ++i) arrived += random_transfer_arrives(bench, modes, random, slot) ? 1 : 0;
      SIM_EQUAL(arrived, 12);
    });
    modes.mode->drain();
    modes.mode.reset();
    SIM_CHECK(bench.driver().allocations() == before);
  });
}

void soak_every_mode(const std::string& adapter, const Names& settings) {
  for (const ModeInfo& mode : all_modes()) {
    for (const bool user_space : {false, true}) {
      if (mode.applies(user_space) && !mode.uses_message_buffers)
        soak(mode.name, {adapter, settings, user_space});
    }
  }
}

/// Eight scattered pages that the peer is to fill.
struct NfsRead {
  explicit NfsRead(Bench& bench, std::uint64_t first = 0) {
    for (std::uint64_t i = 0; i < 8; ++i) pieces.push_back({bench.page(first + i), page_size});
  }
  Buffer buffer() const { return {.length = 8 * page_size, .pieces = pieces}; }

  std::vector<Extent> pieces;
};

}  // namespace

TEST_CASE("every mode moves any buffer intact, and leaks nothing") {
  soak_every_mode(GENERATE(from_range(all_adapters)), {});
}

TEST_CASE("every mode still does with one FMR, window or region") {
  soak_every_mode("tavor", {"fmr.count=1", "fmr_pool.size=1", "fmr.max_remaps=2", "mw.count=1",
                            "frwr.count=1", "pin_cache.max_regions=1", "odp.region_size=8KiB"});
}

TEST_CASE("every mode still does when the tables or the lock limit run out") {
  soak_every_mode("tavor", {"tpt.mtt_segments=32"});
  soak_every_mode("sinai", {"tpt.mpt_entries=32", "os.lock_limit=24KiB"});
}

TEST_CASE("so does each variant of a mode") {
  for (const char* coherence : {"remap", "reserve"})
    soak("pin_cache", {"arbel", {std::string("pin_cache.coherence=") + coherence}, true});
  for (const char* name : {"reg_phys_mr", "fmr", "fmr_pool", "frwr"}) {
    soak(name, {"arbel", {"driver.on_gap=bounce"}});
    soak(name, {"tavor", {"driver.on_gap=all_physical", "tpt.mpt_entries=32"}});
  }
  soak("fmr_pool",
       {"tavor", {"driver.on_gap=all_physical", "fmr_pool.size=2", "fmr_pool.on_empty=all_physical"}});
  for (const bool user_space : {false, true})
    soak("mw", {"sinai", {"mw.allocate_per_io=true", "tpt.mpt_entries=32"}, user_space});
  soak("fmr_pool", {"tavor", {"fmr_pool.size=2", "fmr.max_remaps=1", "fmr_pool.on_empty=all_physical"}});
  soak("fmr_pool", {"tavor", {"adapter.ddr_hidden=true"}});
  soak("odp", {"arbel", {"driver.mtt_writes=direct"}, true, ProgressKind::polled});
}

TEST_CASE("a request of eight pages costs each kernel mode its own commands, binds and chunks") {
  struct Cost {
    const char* mode;
    Names commands;
    std::size_t chunks;
    std::uint64_t binds;
    bool key_ends;
  };
  const Cost cost = GENERATE(
      Cost{"reg_phys_mr", {"WRITE_MTT", "SW2HW_MPT", "HW2SW_MPT"}, 1, 0, true},
      Cost{"reg_direct", {"SW2HW_MPT", "HW2SW_MPT"}, 1, 0, true}, Cost{"fmr", {"SYNC_TPT"}, 1, 0, true},
      Cost{"fmr_hw2sw", {"HW2SW_MPT", "SW2HW_MPT"}, 1, 0, true}, Cost{"fmr_pool", {}, 1, 0, false},
      Cost{"frwr", {}, 1, 0, true}, Cost{"mw", {}, 8, 16, true}, Cost{"mw_async", {}, 8, 16, true},
      Cost{"mw_prebound", {}, 1, 0, false}, Cost{"all_physical", {}, 8, 0, false});
  on_mode_bench(cost.mode, {}, [&](Bench& bench) {
    ModeBench modes(bench, cost.mode);
    const NfsRead read(bench);
    const std::uint64_t binds = bench.counted(Counter::binds);
    bench.take_commands();
    Exposure exposure = modes.expose(read.buffer());
    modes.finish(exposure);
    modes.mode->drain();
    SIM_EQUAL(bench.take_commands(), cost.commands);
    SIM_EQUAL(exposure.chunks.size(), cost.chunks);
    SIM_EQUAL(bench.counted(Counter::binds) - binds, cost.binds);
    SIM_EQUAL(bench.peer_can_write(exposure.chunks[0].key, exposure.chunks[0].iova), !cost.key_ends);
  });
}

TEST_CASE("an abort on a failed QP still ends the keys, and the mode works after a reconnect") {
  const std::string name = GENERATE("mw", "mw_async", "frwr", "fmr");
  on_mode_bench(name, {}, [&](Bench& bench) {
    ModeBench modes(bench, name);
    const NfsRead read(bench);
    Exposure exposure = modes.expose(read.buffer());
    bench.endpoint().qp().modify(QpState::error);
    modes.mode->withdraw(exposure, Outcome::aborted);
    bench.reconnect();
    SIM_CHECK(!bench.peer_can_write(exposure.chunks[0].key, exposure.chunks[0].iova));
    modes.transfer(read.buffer(), filled(8 * page_size, 4));
    SIM_CHECK(bench.load(bench.page(7), page_size) == filled(page_size, 4));
  });
}

TEST_CASE("a piece that starts in mid-page is split off or bounced") {
  const bool bounce = GENERATE(false, true);
  on_mode_bench(
      "fmr", {"tavor", {bounce ? "driver.on_gap=bounce" : "driver.on_gap=split"}}, [&](Bench& bench) {
        ModeBench modes(bench, "fmr");
        const std::vector<Extent> pieces{
            {bench.page(0), page_size}, {bench.page(1) + 512, page_size - 512}, {bench.page(2), 512}};
        Exposure exposure = modes.expose({.length = 2 * page_size, .pieces = pieces});
        modes.finish(exposure);
        SIM_EQUAL(exposure.chunks.size(), bounce ? 1U : 2U);
        SIM_EQUAL(bench.counted(Counter::copied_bytes), bounce ? 2 * page_size : 0U);
        SIM_EQUAL(bench.counted(Counter::fallbacks), bounce ? 1U : 0U);
      });
}

TEST_CASE("an empty pool can fall back to the key for all memory, and counts it") {
  on_mode_bench(
      "fmr_pool", {"tavor", {"fmr_pool.size=1", "fmr_pool.on_empty=all_physical"}}, [](Bench& bench) {
        ModeBench modes(bench, "fmr_pool", 2);
        const NfsRead first(bench);
        const NfsRead second(bench, 8);
        SIM_EQUAL(modes.expose(first.buffer(), 0).chunks.size(), 1U);
        SIM_EQUAL(modes.expose(second.buffer(), 1).chunks.size(), 8U);
        SIM_CHECK(bench.counted(Counter::pool_eagain) == 1 && bench.counted(Counter::fallbacks) == 1);
      });
}

TEST_CASE("pre-bound windows copy only what does not live in their pool") {
  on_mode_bench("mw_prebound", {"tavor", {"mw_prebound.resident_share=0.75"}}, [](Bench& bench) {
    ModeBench modes(bench, "mw_prebound");
    const NfsRead read(bench);
    for (int i = 0; i < 8; ++i) modes.transfer(read.buffer(), filled(32 * kib, 1));
    SIM_EQUAL(bench.counted(Counter::copied_bytes), 64 * kib);
  });
}

TEST_CASE("bounce names no chunks, and carries one message buffer a request") {
  on_mode_bench("bounce", {"tavor", {"bounce.buffer_size=8KiB"}}, [](Bench& bench) {
    ModeBench modes(bench, "bounce");
    const NfsRead read(bench);
    SIM_EQUAL(modes.mode->reach(read.buffer(), 1), 8 * kib);
    SIM_CHECK(modes.expose(read.buffer()).chunks.empty());
  });
}

TEST_CASE("a mode from outside the project can be added once") {
  on_bench({}, [](Bench& bench) {
    ModeInfo mine = *find_mode("all_physical");
    mine.name = "mine";
    register_mode(mine);
    SIM_EQUAL(all_modes().back().name, "mine");
    SIM_EQUAL(ModeBench(bench, "mine").expose(NfsRead(bench).buffer()).chunks.size(), 8U);
    try {
      register_mode(mine);
    } catch (const SimulationError&) {
      return;
    }
    note_check(false, "a second mode of the same name was accepted");
  });
}

}  // namespace hcasim::test
