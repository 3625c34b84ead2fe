#include "tests/host_driver/mode_bench.hpp"

namespace hcasim::test {
namespace {

bool last_limit_names(Bench& bench, std::string_view parameter) {
  return bench.driver().probe().last_limit().find(parameter) != std::string_view::npos;
}

std::vector<MptSlot> take_all_mpt_entries(Driver& driver) {
  std::vector<MptSlot> taken;
  while (driver.mpt().available() > 0) taken.push_back(*driver.mpt().allocate());
  return taken;
}

}  // namespace

TEST_CASE("a registration that is refused names the parameter of its limit") {
  const auto [setting, length] =
      GENERATE(table<std::string, std::uint64_t>({{"host.memory=1GiB", gib},
                                                  {"host.memory=1GiB", 512 * mib},
                                                  {"os.lock_limit=64KiB", mib},
                                                  {"tpt.mtt_segments=64", 4 * mib}}));
  const std::string parameter = setting.substr(0, setting.find('='));
  const std::uint64_t bytes = length;
  CAPTURE(parameter, bytes);
  on_bench({.settings = {setting}, .user_space = true}, [&](Bench& bench) {
    SIM_CHECK(bench.driver().probe().last_limit().empty());
    SIM_EQUAL(reg_mr(bench.pd(), *bench.process().map(bytes), bytes, read_and_write).error(), Errno::enomem);
    SIM_CHECK(last_limit_names(bench, parameter));
  });
}

TEST_CASE("ICM that cannot get memory names host.memory") {
  on_bench({"arbel", {"host.memory=1GiB"}}, [](Bench& bench) {
    FrameAllocator& frames = bench.driver().frames();
    std::vector<DmaMemory> hoard;
    while (DmaMemory memory = frames.allocate_dma(icm_chunk_size)) hoard.push_back(std::move(memory));
    bench.driver().probe().note_limit("");
    SIM_EQUAL(bench.driver().mtt().allocate(icm_chunk_size).error(), Errno::enomem);
    SIM_CHECK(last_limit_names(bench, "host.memory"));
  });
}

TEST_CASE("a request that fails for a full MPT says so, however long ago its mode was set up") {
  for (const ModeInfo& info : all_modes()) {
    for (const bool user_space : {false, true}) {
      if (!info.applies(user_space) || info.uses_message_buffers) continue;
      on_mode_bench(info.name, {"tavor", {"tpt.mpt_entries=32"}, user_space}, [&](Bench& bench) {
        const std::vector<MptSlot> taken = take_all_mpt_entries(bench.driver());
        ModeBench modes(bench, info.name);
        const Extent page{bench.page(0), page_size};
        Exposure exposure{{.length = page_size, .pieces = {&page, 1}}, &bench.endpoint()};
        if (user_space) exposure.buffer = {*bench.process().map(page_size), page_size};
        bench.driver().probe().note_limit("another limit");
        SIM_CHECK(!modes.mode->expose(exposure));
        SIM_CHECK(last_limit_names(bench, "tpt.mpt_entries"));
      });
    }
  }
}

}  // namespace hcasim::test
