// The neighbours of the incidents in examples/: the same faults under other modes and settings.

#include <filesystem>
#include <nlohmann/json.hpp>

#include "base/text_file.hpp"
#include "testbench/script/language/measures.hpp"
#include "tests/cli/scripts.hpp"
#include "tests/support/paths.hpp"

namespace hcasim::test {
namespace {

constexpr std::string_view break_connection =
    "guess = key 0x12345\npeer write guess 1 address=0x1000 length=8\nexpect status remote_access_error\n";

}  // namespace

TEST_CASE("a timeline changes no value that a script can observe", "[script]") {
  std::string every_measure;
  for (const script::Measure& measure : script::all_measures()) {
    const char* zero = measure.dimension == Dimension::time ? "0us" : "0";
    every_measure += fmt::format("\nexpect {} >= {}", measure.name, zero);
  }
  for (const auto& file : std::filesystem::directory_iterator(source_path("examples/incidents"))) {
    INFO(file.path());
    const std::string text = read_text_file(file.path()) + every_measure;
    const Finished plain = run_scenario(text, "--json");
    const Finished recorded = run_scenario(text, "--json --timeline t.json");
    REQUIRE(plain.status == 0);
    CHECK(
        nlohmann::json::diff(nlohmann::json::parse(plain.out), nlohmann::json::parse(recorded.out)).dump() ==
        "[]");
  }
}

TEST_CASE("after fork a cached registration is stale unless the kernel or the cache prevents it",
          "[script]") {
  const auto [mode, setting, arrives] =
      GENERATE(table<std::string, std::string, bool>({{"pin_cache", "pin_cache.coherence=none", false},
                                                      {"pin_cache", "pin_cache.coherence=hooks", false},
                                                      {"pin_cache", "pin_cache.coherence=notify", true},
                                                      {"pin_cache", "pin_cache.coherence=remap", true},
                                                      {"pin_cache", "pin_cache.coherence=reserve", true},
                                                      {"pin_cache", "os.fork=dont_fork", true},
                                                      {"pin_cache", "os.fork=copy_pinned", true},
                                                      {"pin_all", "os.fork=copy_on_write", true},
                                                      {"reg_mr", "os.fork=copy_on_write", true},
                                                      {"odp", "os.fork=copy_on_write", true},
                                                      {"odp", "os.fork=dont_fork", true}}));
  check_passes(run_scenario(fmt::format(R"(space user
    set pin_cache.coherence=none
    set {}
    m = mode {}
    a = mmap 16KiB
    r = expose m a
    peer write r 1
    withdraw r
    fork
    fill a 2
    r = expose m a
    peer write r 3
    withdraw r
    expect data a = {}
    expect wrong_page_accesses {} 0)",
                                        setting, mode, arrives ? 3 : 2, arrives ? "=" : ">")));
}

TEST_CASE("fork harms no registration that is made after it, or stored to after the child's exit",
          "[script]") {
  check_passes(run_scenario(R"(space user
    early = mmap 8KiB
    late = mmap 8KiB
    fill late 5
    first = register early
    child = fork
    second = register late
    expect page_faults = 2 since=step
    peer write second 6
    expect data late = 6
    theirs = inherited child late
    expect data theirs = 5
    exit child
    fill theirs 1
    expect status EFAULT
    exit child
    expect status EINVAL
    fill early 1
    expect page_faults = 0 since=step
    peer write first 2
    expect data early = 2
    expect wrong_page_accesses = 0)"));
}

TEST_CASE("dont_fork costs each registration one more system call", "[script]") {
  check_passes(
      run_scenario("space user\nset os.fork=dont_fork\na = mmap 8KiB\nr = register a\nexpect system_calls = "
                   "2 since=step"));
}

TEST_CASE("the audit sees an access to pages that a process has lost under a live key", "[script]") {
  const std::string key = GENERATE("k = register a", "r = register a\nw = window\nk = bind w r",
                                   "m = mode reg_mr\nk = expose m a");
  const std::string loss =
      GENERATE("munmap second", "discard second", "b = mmap 4KiB at=second", "brk 4KiB",
               "there = mmap 4KiB\nb = mremap second 4KiB at=there", "fork\nfill second 1");
  check_passes(run_scenario(fmt::format(R"(space user
    a = brk 8KiB
    second = slice a 4KiB 4KiB
    {}
    {}
    peer write k 1 length=4KiB
    expect wrong_page_accesses = 0
    peer write k 1 offset=4KiB
    expect wrong_page_accesses > 0)",
                                        key, loss)));
}

TEST_CASE("a key that follows the process's new pages reaches no wrong one", "[script]") {
  for (const char* mode : {"odp", "pin_all"}) {
    check_passes(run_scenario(fmt::format(R"(space user
      m = mode {}
      a = mmap 16KiB
      r = expose m a
      peer write r 1
      discard a
      peer write r 2
      expect data a = 2
      expect wrong_page_accesses = 0)",
                                          mode)));
  }
}

TEST_CASE("the heap cannot grow back into reserved addresses", "[script]") {
  const Finished run = run_example("incidents/4-stale-brk-fixed", "--set pin_cache.coherence=reserve");
  check_says(run, 1, "brk 256KiB: ended with ENOMEM");
}

TEST_CASE("prefetch spans on-demand regions, and needs mapped pages and a mode that pages", "[script]") {
  check_passes(run_scenario(R"(space user
    set odp.region_size=16KiB
    a = mmap 64KiB
    prefetch a
    expect status ENOSYS
    m = mode odp
    prefetch a
    expect registrations = 4
    expect pinned_bytes = 0
    last = slice a 48KiB 16KiB
    r = expose m last
    peer write r 1
    expect odp_faults = 0
    munmap a
    prefetch a
    expect status EFAULT)"));
}

TEST_CASE("a mode ends the keys of its flushed WQEs before it connects again", "[script]") {
  // The slow WQE is still on the queue when the connection breaks.
  const std::string mode = GENERATE("frwr", "mw_async");
  check_passes(run_scenario(fmt::format(R"(set fast_register.invalidate=1ms
    set bind.execute=1ms
    m = mode {} slots=1
    a = buffer 16KiB
    r = expose m a
    withdraw r
    {}
    reconnect
    expect HW2SW_MPT > 0 since=step
    expect exposed_bytes = 0
    peer write r 2
    expect status remote_access_error
    reconnect
    r = expose m a
    peer write r 3
    expect data a = 3)",
                                        mode, break_connection)));
}

TEST_CASE("a bind or unbind on a failed connection is flushed, and leaves the old key alive", "[script]") {
  check_passes(run_scenario(fmt::format(R"(a = buffer 4KiB
    r = register a
    w = window
    old = bind w r
    {}
    new = bind w r
    expect status flushed
    unbind w
    expect status flushed
    expect status disconnected
    reconnect
    peer write old 1
    expect data a = 1)",
                                        break_connection)));
}

TEST_CASE("each fragment under the key for all memory takes one of a request's chunks", "[script]") {
  for (const char* mode : {"reg_phys_mr", "reg_direct", "fmr", "fmr_hw2sw", "fmr_pool", "frwr"}) {
    check_passes(run_scenario(fmt::format(R"(set driver.on_gap=all_physical
      narrow = mode {0} max_chunks=4
      wide = mode {0} max_chunks=5
      a = buffer 8KiB,100@8,100@16,8KiB,100@24
      r = expose narrow a
      expect status too_big
      r = expose wide a
      expect chunks = 5
      peer write r 1
      withdraw r
      expect data a = 1
      expect wrong_page_accesses = 0
      whole = buffer 8KiB@512
      r = expose wide whole
      expect chunks = 1 since=step
      expect fallbacks = 1)",
                                          mode)));
  }
}

}  // namespace hcasim::test
