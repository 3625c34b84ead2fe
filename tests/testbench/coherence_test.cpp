// Programs that change their memory while I/O is in flight, against every way of keeping keys true.

#include <fmt/core.h>

#include "base/quantity.hpp"
#include "base/random.hpp"
#include "base/text.hpp"
#include "host_driver/os/address_space.hpp"
#include "tests/testbench/replays.hpp"

namespace hcasim::test {
namespace {

/// Two threads that work on a few dozen pages, so that most events meet.
class RandomProgram {
 public:
  RandomProgram(Random& random, bool discards)
      : random_(random),
        discards_(discards),
        // The second is where the simulated kernel would put its own mappings.
        base_(one_of<std::uint64_t>({0x7f00'0000'0000, AddressSpace::map_start.value})) {}

  std::string events(int count) {
    std::string text = "0 a " + io() + "\n";
    for (int i = 1; i < count; ++i) {
      text += one_of<std::string>({"+0", "+1us", "+40us", "+300us"});
      text += one_of<std::string>({" a ", " b "});
      text += (random_.chance(0.5) ? io() : other_call()) + "\n";
    }
    return text;
  }

  template <typename Value>
  Value one_of(std::initializer_list<Value> choices) {
    return choices.begin()[random_.below(choices.size())];
  }

 private:
  std::uint64_t page() { return base_ + random_.below(64) * page_size; }
  std::uint64_t whole_pages() { return one_of<std::uint64_t>({1, 3, 8, 16, 40}) * page_size; }

  std::string io() {
    std::string text = one_of<std::string>({"read ", "write "});
    text += one_of<std::string>({"100", "4096", "9000", "32668", "65536", "163840"});
    const std::uint64_t offset = one_of<std::uint64_t>({0, 0, 16, 4000});
    text += fmt::format(" address={:#x}", page() + offset);
    if (random_.chance(0.5)) text += " async";
    if (random_.chance(0.2)) text += " remap_after";
    return text;
  }

  std::string other_call() {
    const auto kind = one_of<std::string>({"wait", "map", "unmap", "remap", "remap", "brk", "discard"});
    const std::uint64_t address = page();
    if (kind == "wait" || (kind == "discard" && !discards_)) return "wait";
    if (kind == "brk") return fmt::format("brk address={:#x}", address);
    std::string call = fmt::format("{} {} address={:#x}", kind, whole_pages(), address);
    if (kind != "remap") return call;
    const std::uint64_t new_address = random_.chance(0.5) ? address : page();
    return call + fmt::format(" new_address={:#x} new_size={}", new_address, whole_pages());
  }

  Random& random_;
  bool discards_;
  std::uint64_t base_;
};

std::uint64_t spoiled_by(const RunResult& result) {
  return result.safety.wrong_page_accesses + result.safety.violations + result.verify->wrong_bytes;
}

/// `cure` is a value of `pin_cache.coherence`, or another mode.
RunResult replay_random_program(const std::string& cure, std::uint64_t seed) {
  Random random(seed, cure);
  RandomProgram program(random, cure != "hooks");
  const std::string events = program.events(40);
  const std::string workload = program.one_of<std::string>({"dat", "mpi"});
  std::vector<std::string> settings{"workload.pace=" +
                                    program.one_of<std::string>({"max", "recorded", "dependent"})};
  for (const char* setting : {"pin_cache.merge=false", "pin_cache.max_regions=3",
                              "protocol.max_transfer=20000B", "os.lock_limit=256KiB", "workload.depth=8"}) {
    if (random.chance(0.25)) settings.emplace_back(setting);
  }
  const bool is_mode = find_mode(cure) != nullptr;
  if (!is_mode) settings.push_back("pin_cache.coherence=" + cure);
  UNSCOPED_INFO(cure << ", seed " << seed << ": --as " << workload << " --set " << join(settings, " --set ")
                     << "\n"
                     << events);
  return replay_events(events, is_mode ? cure : "pin_cache", settings, workload, true);
}

}  // namespace

TEST_CASE("no cure lets a random program's data be spoiled") {
  const std::string cure =
      GENERATE("hooks", "notify", "remap", "reserve", "pin_all", "mw_async", "odp", "reg_mr");
  const char* asked = std::getenv("HCASIM_PROPERTY_CASES");
  const std::uint64_t cases = asked != nullptr ? parse_count(asked, {"HCASIM_PROPERTY_CASES"}) : 30;
  std::uint64_t checked_bytes = 0;
  for (std::uint64_t seed = 0; seed < cases; ++seed) {
    const RunResult result = replay_random_program(cure, seed);
    REQUIRE(spoiled_by(result) + result.failed_ios == 0);
    checked_bytes += result.verify->checked_bytes;
  }
  CHECK(checked_bytes > cases * 100 * kib);
}

TEST_CASE("without a cure most random programs have their data spoiled") {
  int spoiled = 0;
  for (std::uint64_t seed = 0; seed < 10; ++seed)
    spoiled += spoiled_by(replay_random_program("none", seed)) > 0 ? 1 : 0;
  CHECK(spoiled > 5);
}

TEST_CASE("reserve survives a mapping that grows over an I/O, and a discard during a merge") {
  const std::string growth = R"(+1us a read 163840 address=0x7f000003d010 async remap_after
    +0 a map 65536 address=0x7f0000007000
    +0 b remap 4096 address=0x7f0000012000 new_address=0x7f0000012000 new_size=65536
    +1us b remap 163840 address=0x7f0000026000 new_address=0x7f0000026000 new_size=4096
    +1us a read 163840 address=0x7f000003d010
    +300us a remap 163840 address=0x7f0000013000 new_address=0x7f0000013000 new_size=163840
    +0 b remap 32768 address=0x7f0000029000 new_address=0x7f0000029000 new_size=163840
)";
  CHECK(spoiled_by(replay_events(growth, "pin_cache", {"pin_cache.coherence=reserve", "workload.pace=max"},
                                 "dat", true)) == 0);

  // The second read makes the first one's region again, and the discard comes at each stage of that.
  for (int delay_us = 0; delay_us < 400; delay_us += 20) {
    const std::string merge = fmt::format(R"(0 a read 64KiB address=0x7f0000000000
      +0 a read 64KiB address=0x7f0000008000 async
      +{}us a discard 16KiB address=0x7f0000000000
      +0 a wait
      +0 a read 16KiB address=0x7f0000000000
)",
                                          delay_us);
    CHECK(spoiled_by(replay_events(merge, "pin_cache", {"pin_cache.coherence=reserve"}, "dat", true)) == 0);
  }
}

}  // namespace hcasim::test
