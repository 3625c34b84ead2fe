#include <fmt/core.h>

#include <filesystem>
#include <nlohmann/json.hpp>

#include "host_driver/modes/table.hpp"
#include "testbench/script/language/parser.hpp"
#include "tests/cli/scripts.hpp"
#include "tests/support/paths.hpp"

namespace hcasim::test {
namespace {

std::string script_mistakes(const std::string& text) {
  try {
    script::parse_script(text, "s");
  } catch (const InputError& error) {
    return error.what();
  }
  return "none";
}

}  // namespace

TEST_CASE("every incident runs as it is told, on each adapter", "[script]") {
  int incidents = 0;
  for (const auto& file : std::filesystem::directory_iterator(source_path("examples/incidents"))) {
    for (const std::string adapter : {"tavor", "arbel", "sinai"}) {
      check_passes(run_example("incidents/" + file.path().stem().string(), "--config " + adapter));
    }
    ++incidents;
  }
  CHECK(incidents == 28);
}

TEST_CASE("an incident hangs on its one setting, and --set wins over the script", "[script]") {
  const std::vector<std::array<std::string, 3>> incidents{
      {"1-key-reset", "bug.fmr_key_reset=true", "bug.fmr_key_reset=false"},
      {"2-pool-flush", "bug.flush_skips_used=true", "bug.flush_skips_used=false"},
      {"2-pool-starvation", "bug.background_flush_takes_used=true", "bug.background_flush_takes_used=false"},
      {"4-stale-munmap", "pin_cache.coherence=none", "pin_cache.coherence=hooks"},
      {"4-stale-brk", "pin_cache.coherence=none", "pin_cache.coherence=hooks"},
      {"4-stale-discard", "pin_cache.coherence=hooks", "pin_cache.coherence=notify"}};
  for (const auto& [name, fault, cure] : incidents) {
    check_says(run_example("incidents/" + name + "-faulty", "--set " + cure), 1, "FAILED: found");
    check_says(run_example("incidents/" + name + "-fixed", "--set " + fault), 1, "FAILED: found");
  }
}

TEST_CASE("the audit catches a deliberately broken flush", "[script]") {
  check_passes(run_example("broken-flush"));
  for (const std::string fault : {"tpt.broken_sync", "bug.skip_sync_tpt"}) {
    const Finished run = run_example("broken-flush", "--json --set " + fault + "=true");
    CHECK(run.status == 1);
    const auto json = nlohmann::json::parse(run.out);
    CHECK(json["safety"]["violations"] > 0);
    CHECK(json["failures"] == 3);
  }
}

TEST_CASE("each kind of expectation can fail, and says what it found", "[script]") {
  const std::string start = "b = buffer 8KiB\nhalf = slice b 0 4KiB\nfill half 1\nr = register b\nwait 5us\n";
  const std::vector<std::pair<std::string, std::string>> wrong{{"status ENOMEM", "ok"},
                                                               {"status != ok", "ok"},
                                                               {"data b = 1", "4KiB of 1, then 4KiB of 0"},
                                                               {"data b != 0", "4KiB of 1, then 4KiB of 0"},
                                                               {"key r != r", "0x"},
                                                               {"elapsed < 5us", "5us"},
                                                               {"elapsed > 5us", "5us"},
                                                               {"commands <= 1", "2"},
                                                               {"SW2HW_MPT >= 1 since=step", "0"},
                                                               {"exposed_bytes = 0", "8KiB"}};
  for (const auto& [expectation, found] : wrong) {
    check_says(run_scenario(fmt::format("{}expect {}", start, expectation)), 1,
               fmt::format("s.hca:6: expect {}: found {}", expectation, found));
  }
}

TEST_CASE("a step that fails unexpectedly fails the script, and what needs it is not run", "[script]") {
  const Finished run = run_scenario("b = buffer 1KiB,1KiB\nr = register b\nderegister r\n");
  check_says(run, 1, "s.hca:2: r = register b: ended with EINVAL");
  check_says(run, 1, "s.hca:3: stopped at 'deregister r': it needs what line 2 did not make");
}

TEST_CASE("a mode that would wait for ever ends the script with a deadlock at that line", "[script]") {
  const Finished run =
      run_scenario("set fmr.count=1\nm = mode fmr\nb = buffer 4KiB\nx = expose m b\ny = expose m b\n");
  check_says(run, 3, "s.hca:5: stopped at 'y = expose m b': deadlock");
  check_says(run, 3, "x = expose m b");
}

TEST_CASE("data goes both ways through every mode, which also takes an abort", "[script]") {
  for (const ModeInfo& mode : all_modes()) {
    for (const bool user_space : {false, true}) {
      if (!mode.applies(user_space)) continue;
      check_passes(
          run_scenario(fmt::format(R"({} 32KiB
        m = mode {}
        b = slice whole 100 20000
        r = expose m b rights=write
        peer write r 5
        withdraw r
        expect data b = 5
        fill b 6
        r = expose m b rights=read
        got = peer read r
        withdraw r
        expect data got = 6
        r = expose m b
        abort r
        abort r
        expect status EINVAL
        expect violations = 0
        expect wrong_page_accesses = 0)",
                                   user_space ? "space user\nwhole = mmap" : "whole = buffer", mode.name)));
    }
  }
}

TEST_CASE("a reply can invalidate a fast-registered key, and bounce gives the peer none", "[script]") {
  const std::string late_write = "b = buffer 4KiB\nr = expose m b\nwithdraw r\npeer write r 1\n";
  const Finished run = run_scenario("set frwr.remote_invalidate=true\nm = mode frwr\n" + late_write +
                                    "expect status remote_access_error\nexpect wqes = 1");
  check_passes(run);
  check_says(run, 0, "what-if");
  check_passes(run_scenario("m = mode bounce\n" + late_write + "expect status no_key"));
}

TEST_CASE("a window reaches its own bytes only, and holds its region", "[script]") {
  check_passes(run_scenario(R"(b = buffer 8KiB
    r = register b rights=local_write,bind
    w = window
    k = bind w r offset=100 length=200 rights=write
    peer write k 1
    inside = slice b 100 200
    expect data inside = 1
    peer write k 2 length=201
    expect status remote_access_error
    peer write k 2
    expect status disconnected
    reconnect
    peer read k
    expect status remote_access_error
    reconnect
    deregister r
    expect status EBUSY
    unbind w
    expect binds = 2
    k = bind w r offset=8000 length=200
    expect status bind_error
    reconnect
    free w
    deregister r
    expect mpt_entries = 0
    expect mtt_entries = 0)"));
}

TEST_CASE("the key for all memory reaches a buffer that was never shared, and a made-up key nothing",
          "[script]") {
  check_passes(run_scenario(R"(secret = buffer 8KiB
    fill secret 9
    all = register_all
    got = peer read all at=secret
    expect data got = 9
    guess = key 0x12345678
    peer read guess at=secret
    expect status remote_access_error)"));
}

TEST_CASE("FMRs share one SYNC_TPT, and the other ways to end a key need none", "[script]") {
  check_passes(run_scenario(R"(set adapter.fast_register=true
    b = buffer 4KiB
    f = fmr remaps=3
    g = fmr
    repeat 3
      k = map f b
    end
    k = map f b
    expect status EINVAL
    free f
    expect status EBUSY
    unmap f g
    k = map g b
    reinstall g
    peer read k
    expect status remote_access_error
    reconnect
    fast = fast_region
    k = map fast b
    peer write k 4
    unmap fast
    expect commands = 0 since=step
    peer write k 5
    expect status remote_access_error
    expect data b = 4
    expect SYNC_TPT = 1
    sync
    expect cache_wipes = 2)"));
}

TEST_CASE("pages move with mremap, and are gone after discard or munmap", "[script]") {
  check_passes(run_scenario(R"(space user
    a = mmap 8KiB
    target = mmap 8KiB
    fill a 3
    b = mremap a 8KiB at=target
    expect data b = 3
    fill a 1
    expect status EFAULT
    discard b
    expect data b = 0
    munmap b
    r = register b
    expect status EFAULT)"));
}

TEST_CASE("a script's JSON gives each step its time and commands", "[script]") {
  const auto json = nlohmann::json::parse(
      run_scenario("b = buffer 4MiB\nr = register b\nwait 10us\nexpect elapsed = 10us", "--json").out);
  const auto& steps = json["steps"];
  REQUIRE(steps.size() == 4);
  CHECK(json["passed"] == true);
  CHECK(steps[0]["elapsed_us"] == 0);
  CHECK(steps[1]["commands"][0]["name"] == "WRITE_MTT");
  CHECK(steps[1]["commands"][0]["count"] == 3);  // 1024 pages, 510 at a time.
  CHECK(steps[1]["commands"][1]["name"] == "SW2HW_MPT");
  CHECK(steps[2]["at_us"] == steps[1]["elapsed_us"]);
}

TEST_CASE("a script's timeline shows its steps and their commands", "[script]") {
  const Scratch scratch;
  check_passes(scratch.run("hcasim script \"$SOURCE/examples/broken-flush.hca\" --timeline t.json"));
  for (const char* span : {"unmap f", "SYNC_TPT"})
    CHECK(scratch.read("t.json").find(span) != std::string::npos);
}

TEST_CASE("a script finds its config beside itself, and --config wins", "[script]") {
  const Scratch scratch;
  scratch.run("mkdir sub");
  scratch.write("sub/my card.toml", "extends = \"tavor\"\n[driver]\nmtt_writes = \"direct\"\n");
  scratch.write("sub/s.hca",
                "config \"my card.toml\"\nb = buffer 8KiB\nr = register b\nexpect WRITE_MTT = 0\n");
  check_passes(scratch.run("hcasim script sub/s.hca"));
  check_says(scratch.run("hcasim script sub/s.hca --config tavor"), 1, "found 1");
}

TEST_CASE("a script reads the same however it was saved or typed", "[script]") {
  const Finished plain = run_scenario(
      "config arbel\nset fmr.max_remaps=4\nb = buffer 4KiB,4KiB\nr = register b rights=read,write\nexpect "
      "exposed_bytes >= 8KiB\n",
      "--json");
  const Finished odd = run_scenario(
      "\xEF\xBB\xBF"
      "CONFIG Arbel\r\nSet FMR.Max_Remaps = 4\r\n\tB=Buffer 4 kib, 4096 # two\r\nR\xC2\xA0= REGISTER b "
      "Rights = Read , WRITE\r\nExpect Exposed_Bytes>=8 KIB",
      "--json");
  INFO(odd.err);
  REQUIRE(odd.status == 0);
  const auto step = [](const Finished& run, const char* field) {
    return nlohmann::json::parse(run.out)["steps"][1][field];
  };
  for (const char* field : {"line", "elapsed_us", "detail"}) CHECK(step(odd, field) == step(plain, field));
}

TEST_CASE("a mistake in a script is told with its line and cause", "[script]") {
  const std::vector<std::pair<std::string, std::string>> mistakes{
      {"r = regster b", "did you mean 'register'"},
      {"register b", "needs a name"},
      {"x = fill b 1", "makes nothing to name"},
      {"fill c 1", "unknown name 'c'"},
      {"fill b", "expected the byte"},
      {"fill b 256", "from 0 to 255"},
      {"fill b 1 2", "the end of the line"},
      {"deregister b", "'b' is a buffer, and this needs a region"},
      {"r = register b rihgts=read", "did you mean 'rights'"},
      {"r = register b iova=0 iova=1", "given twice"},
      {"s = slice b 4KiB 8KiB", "ends at byte 12288"},
      {"c = buffer 2GiB", "to 1GiB"},
      {"c = buffer 1KiB@4096", "offset in a page"},
      {"wait 10", "with its unit"},
      {"munmap b", "space user"},
      {"fork", "space user"},
      {"m = mode pin_cache", "does not work in the kernel"},
      {"set os.lock_limit=0", "before the first step"},
      {"expect status ENOMEN", "did you mean 'ENOMEM'"},
      {"expect pinned_bytes = 0 since=start", "takes no since="},
      {"expect data b < 1", "unknown comparison"},
      {"2b = window", "does not start with a digit"},
      {"repeat 2", "has no 'end'"},
      {"end", "has no repeat"},
      {"repeat 99999999999\nend", "from 1 to 20000"},
  };
  for (const auto& [line, cause] : mistakes) {
    const std::string message = script_mistakes("b = buffer 8KiB\n\n" + line);
    INFO(line << " -> " << message);
    CHECK(message.starts_with("s:3: "));
    CHECK(message.find(cause) != std::string::npos);
  }
}

TEST_CASE("all of a script's mistakes are told at once, and none twice", "[script]") {
  const std::string message = script_mistakes("b = bufer 8KiB\nrepeat 5\nfill b 1\nwait soon\nend\n");
  INFO(message);
  CHECK(message.starts_with("s:1: "));
  CHECK(message.find("\ns:4: ") == message.rfind('\n'));
  CHECK(std::count(message.begin(), message.end(), '\n') == 1);
}

TEST_CASE("a script that cannot run is refused before anything is simulated", "[script]") {
  const std::vector<std::pair<std::string, std::string>> refused{
      {"version 2\nsync", "s.hca:1: this script is in version 2"},
      {"set fmr.max_remap=1\nsync", "s.hca:1: unknown parameter"},
      {"config tavro\nsync", "s.hca:1: "},
      {"# nothing\n", "has no steps"},
      {"repeat 20000\nrepeat 20000\nsync\nend\nend", "at most 20000 statements"},
      {"b = buffer 1GiB\nfill b 1\nfill b 2", "s.hca:3: a script may fill"},
      {"space user\nheap = brk 0", "s.hca:2: an empty heap"},
      {"space user\na = mmap 1GiB\nrepeat 64\nfork\nend", "s.hca:4: a script may allocate"},
      {"k = key 1\npeer read k", "s.hca:2: this key was made for no buffer"},
  };
  for (const auto& [text, cause] : refused) {
    const Finished run = run_scenario(text);
    check_says(run, 2, cause);
    CHECK(run.out.empty());
  }
}

}  // namespace hcasim::test
