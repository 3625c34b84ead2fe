#include <nlohmann/json.hpp>

#include "base/escape.hpp"
#include "base/text.hpp"
#include "tests/support/catch.hpp"
#include "tests/support/scratch.hpp"

namespace hcasim::test {
namespace {

nlohmann::json printed_json(const Scratch& scratch, const std::string& command) {
  const Finished finished = scratch.run(command + " --json");
  INFO(command << "\n" << finished.err);
  REQUIRE(finished.status == 0);
  return nlohmann::json::parse(finished.out);
}

nlohmann::json first_result(const Scratch& scratch, const std::string& command) {
  return printed_json(scratch, command).at("results").at(0);
}

}  // namespace

TEST_CASE("compare prints the fixed JSON fields, and phases that add up") {
  const nlohmann::json json = printed_json(Scratch(), "hcasim compare --ios 100 --set bind.execute=3us");
  CHECK(json.at("schema") == 1);
  CHECK(json.at("config").at("bind.execute") == "3us");
  CHECK(json.at("results").size() == 11);
  for (const nlohmann::json& result : json.at("results")) {
    for (const char* field :
         {"/sim_seconds", "/setup_us", "/pinned_bytes_max", "/mtt_entries_max", "/cpu_us_per_io",
          "/latency_us/p99", "/utilization/link", "/counters/mpt_hits", "/safety/linger_us_max"}) {
      CHECK(result.at(nlohmann::json::json_pointer(field)).is_number());
    }
    CHECK(result.at("bytes") == 100 * 32768);
    double sum = 0;
    for (const nlohmann::json& phase : result.at("breakdown_us")) sum += phase.get<double>();
    CHECK(sum == Approx(result.at("latency_us").at("mean").get<double>()));
    if (result.at("mode") == "frwr" || result.at("mode") == "fmr")
      CHECK(result.at("what_if") == (result.at("mode") == "frwr"));
  }
}

TEST_CASE("the output depends on the seed, and not on the number of jobs") {
  const Scratch scratch;
  const std::string command = "hcasim compare srp --ios 100 --json ";
  CHECK(scratch.run(command + "-j1").out == scratch.run(command + "-j3").out);
  CHECK(first_result(scratch, "hcasim run srp --mode fmr --ios 100").at("bytes") !=
        first_result(scratch, "hcasim run srp --mode fmr --ios 100 --seed 2").at("bytes"));
}

TEST_CASE("a mistake gives status 2 and names its file, line and cause") {
  const Scratch scratch;
  scratch.write("typo.toml", "extends = \"arbel\"\n[fmr_pool]\nwatremark = 3\n");
  scratch.write("unit.toml", "\n[bind]\nexecute = 12\n");
  scratch.write("bare.toml", "bind.execute = 12us\n");
  scratch.write("zero.toml", "\n\ntpt.mpt_cache.entries = 0\n");
  scratch.write("loop.toml", "extends = \"loop.toml\"\n");
  scratch.write("newer.toml", "format = 2\n");
  scratch.write("quoted.toml", "format = \"1\"\n");
  scratch.write("bad.trace", "1000 0 8 8 1\n2000 0 16 8 1\n3000 0 24 eight 1\n4000 0 32 8 1\n");
  const auto [arguments, message] = GENERATE(table<std::string, std::string>({
      {"compare --config typo.toml",
       "typo.toml:3: unknown parameter 'fmr_pool.watremark'; did you mean 'fmr_pool.watermark'?"},
      {"compare --config unit.toml", "unit.toml:3: bind.execute: found '12', expected a time with its unit"},
      {"compare --config bare.toml", "bare.toml:1: "},
      {"compare --config zero.toml",
       "zero.toml:3: tpt.mpt_cache.entries: found '0', expected a value from 1"},
      {"compare --config loop.toml", "loop.toml:1: configs extend each other in a circle"},
      {"compare --config newer.toml", "newer.toml:1: found '2', expected format 1"},
      {"compare --config quoted.toml",
       "quoted.toml:1: format takes a number without quotes; write format = 1"},
      {"compare --config arbl", "did you mean 'arbel'?"},
      {"compare bad.trace", "bad.trace:3: "},
      {"compare nsf", "did you mean 'nfs'?"},
      {"compare --set max_remaps=3", "did you mean 'fmr.max_remaps'?"},
      {"compare --size 5GiB", "--size: workload.size: found '5GiB', expected nothing above 4GiB"},
      {"compare --set protocol.slots=4097", "expected a value from 1 to 4096"},
      {"compare --modes fmr,fmr_poll", "did you mean 'fmr_pool'?"},
      {"compare --require lingering=0", "unknown metric 'lingering'; see 'hcasim list metrics'"},
      {"compare --require linger=0", "did you mean 'safety.linger_us_mean' or 'safety.linger_us_max'?"},
      {"compare --csv x", "unknown option '--csv'; see --help"},
      {"compare arbel", "'arbel' is an adapter"},
      {"compare --config srp", "'srp' is a workload"},
      {"compare --modes fmr:fmr.count=1,tpt.sync_stall=2us", "follows a colon"},
      {"compare --jsno", "did you mean '--json'?"},
      {"compare mpi --modes fmr", "user space cannot use FMRs"},
      {"compare mpi --server-mode all_physical", "the server cannot use all_physical"},
      {"run --mode fmr --timeline missing/t.json", "missing/t.json: cannot write"},
      {"run", "needs --mode"},
  }));
  const Finished finished = scratch.run("hcasim " + arguments);
  CHECK(finished.status == 2);
  CHECK(finished.out.empty());
  CHECK_THAT(finished.err, ContainsSubstring(message));
}

TEST_CASE("a config saved on Windows extends another, and a preset table applies to its preset alone") {
  const Scratch scratch;
  scratch.write("chips/base.toml", "extends = \"Sinai\"\nbus.lanes = 4\n[preset.srp]\nserver.threads = 3\n");
  scratch.write("chips/next.toml",
                "\xEF\xBB\xBF"
                "extends = \"base.toml\"\r\n[Bind]\r\nExecute = \"2 \u00B5s\"\r\n");
  const auto config = [&](const std::string& workload) {
    return printed_json(scratch, "hcasim run " + workload + " --mode fmr --ios 1 --config chips/next.toml")
        .at("config");
  };
  const nlohmann::json srp = config("srp");
  CHECK(srp.at("adapter.chip") == "sinai");
  CHECK(srp.at("bus.lanes") == 4);
  CHECK(srp.at("bind.execute") == "2 \u00B5s");
  CHECK(srp.at("server.threads") == 3);
  CHECK(config("nfs").at("server.threads") == 8);
}

TEST_CASE("a config from a pipe holds for every variant") {
  const std::string command =
      "echo \"extends = 'arbel'\" | hcasim compare --config /dev/stdin --ios 5 --modes "
      "fmr,fmr:workload.seed=2";
  const nlohmann::json json = printed_json(Scratch(), command);
  CHECK(json.at("config").at("adapter.chip") == "arbel");
  CHECK(json.at("results").at(1).at("config_changes") == nlohmann::json{{"workload.seed", 2}});
}

TEST_CASE("a variant may replay more of a trace than --ios does") {
  const nlohmann::json results =
      printed_json(Scratch(),
                   "hcasim compare \"$SOURCE/traces/samples/fio-mixed.iolog\" --ios 10 "
                   "--modes fmr,fmr:workload.ios=50,fmr:workload.warmup=5")
          .at("results");
  CHECK(results.at(0).at("ios") == 10);
  CHECK(results.at(1).at("ios") == 50);
  CHECK(results.at(2).at("ios") == 10);
}

TEST_CASE("the terminal and the page both show one variant's neighbour, and what --verify found") {
  const Scratch scratch;
  const std::string text =
      scratch.run("hcasim compare --ios 32 --modes fmr,fmr:background.depth=2 --verify --report r.html").out;
  for (const std::string& shown : {text, scratch.read("r.html")}) {
    CHECK(shown.find("eighbour slowed") != std::string::npos);
    CHECK(shown.find(": 0 bytes wrong.") != std::string::npos);
  }
}

TEST_CASE("the verdict names the fastest mode, and the fastest that meets the terms") {
  const Scratch scratch;
  const auto verdict = [&](const std::string& terms) {
    return printed_json(scratch, "hcasim compare --ios 300 --modes reg_phys_mr,fmr_pool,mw " + terms)
        .at("verdicts")
        .at(0);
  };
  CHECK(verdict("").at("fastest") == "fmr_pool");
  CHECK(verdict("").at("fastest_safe") == "reg_phys_mr");
  CHECK(verdict("--require 'linger_us_max<1s,excess_bytes_max<4KiB'").at("fastest_safe") == "fmr_pool");
  CHECK(verdict("--require 'throughput_mb_s>2GB/s'").at("fastest_safe").is_null());
}

TEST_CASE("the verdict says so if no mode had anything to register") {
  const std::string out =
      Scratch().run("hcasim compare mpi --ios 50 --size 64B --modes reg_mr,pin_cache").out;
  CHECK_THAT(out, ContainsSubstring("protocol.inline_limit") && ContainsSubstring("does not compare them"));
  CHECK_THAT(out, !ContainsSubstring("Recommended") && !ContainsSubstring("Fastest"));
}

TEST_CASE("bench takes the experiments that list names") {
  const Scratch scratch;
  const nlohmann::json listed = printed_json(scratch, "hcasim list experiments").at("experiments");
  CHECK(listed.front().at("kind") == "command");
  CHECK(listed.back().at("kind") == "workload");
  CHECK(scratch.run("hcasim bench " + listed.front().at("name").get<std::string>()).status == 0);
}

TEST_CASE("the verdict tells a key that outlasts the run from one that is revoked late") {
  const Scratch scratch;
  const auto verdict_on = [&](const std::string& mode) {
    return scratch.run("hcasim compare --ios 300 --modes reg_phys_mr," + mode + " | tr -s ' \\n' ' '").out;
  };
  CHECK_THAT(verdict_on("all_physical"), ContainsSubstring("were still alive when the run ended"));
  CHECK_THAT(verdict_on("fmr_pool:fmr_pool.size=64:fmr_pool.watermark=8:fmr.max_remaps=1"),
             ContainsSubstring("stay alive for up to"));
}

TEST_CASE("variants and configs stand side by side, and user space says what it leaves out") {
  const Scratch scratch;
  const nlohmann::json results =
      printed_json(scratch,
                   "hcasim compare --ios 600 --config tavor,arbel --modes fmr_pool,fmr_pool:fmr.max_remaps=1")
          .at("results");
  CHECK(results.at(3).at("config") == "arbel");
  CHECK(results.at(3).at("mode") == "fmr_pool:fmr.max_remaps=1");
  CHECK(results.at(2).at("counters").at("pool_flushes") == 0);
  CHECK(results.at(3).at("counters").at("pool_flushes") > 0);
  CHECK_THAT(scratch.run("hcasim compare dat --ios 10").out,
             ContainsSubstring("Left out fmr, fmr_pool, fmr_hw2sw: user space cannot use FMRs"));
}

TEST_CASE("a trace replays the same from a file, a pipe and its converted form") {
  const Scratch scratch;
  const std::string trace = "\"$SOURCE/traces/samples/fio-mixed.iolog\"";
  const std::string options = " --modes fmr,mw --ios 300 --pace recorded";
  const nlohmann::json results = printed_json(scratch, "hcasim compare " + trace + options).at("results");
  CHECK(results.at(0).at("ios") == 300);
  CHECK(printed_json(scratch, "gzip -c " + trace + " | hcasim compare -" + options).at("results") == results);
  CHECK(printed_json(scratch, "hcasim convert " + trace +
                                  " -o native.trace >&2 && hcasim compare native.trace" + options)
            .at("results") == results);
}

// HCASIM_SAMPLES may name a folder of further recordings, listed in the first column of its expected.tsv.
TEST_CASE("every sample replays whole, and its converted form gives the same result") {
  const Scratch scratch;
  const Finished listed = scratch.run(R"sh(echo "$SOURCE/traces/samples/fio-mixed.iolog"
    [ -z "$HCASIM_SAMPLES" ] || awk -v folder="$HCASIM_SAMPLES" 'NR > 1 { print folder "/" $1 }' "$HCASIM_SAMPLES/expected.tsv")sh");
  REQUIRE(listed.status == 0);
  for (const std::string& path : split(trim(listed.out), '\n')) {
    const std::string trace = shell_word(path);
    INFO(trace);
    const nlohmann::json summary = printed_json(scratch, "hcasim inspect " + trace);
    const nlohmann::json result = first_result(scratch, "hcasim run --mode mw_async " + trace);
    CHECK(result.at("ios") == summary.at("reads").get<int>() + summary.at("writes").get<int>());
    CHECK(result.at("failed_ios") == 0);
    CHECK(first_result(scratch, "hcasim convert " + trace +
                                    " -o n.trace >&2 && hcasim run --mode mw_async n.trace") == result);
  }
}

TEST_CASE("each pace keeps its own part of a trace's timing") {
  const Scratch scratch;
  scratch.write("days.trace", "hcasim-trace 1\n0 a read 32KiB\n172800s a read 32KiB\n");
  scratch.write("burst.trace",
                "hcasim-trace 1\n0 a read 32KiB\n0 a read 32KiB\n0 a read 32KiB\n0 a read 32KiB\n");
  scratch.write("program.trace",
                "hcasim-trace 1\npace dependent\n0 a read 32KiB duration=5s\n6s a read 32KiB async tag=1\n6s "
                "a read 32KiB async tag=2\n6s a wait duration=7s\n15s a write 32KiB\n");
  const auto run = [&](const std::string& arguments) {
    return first_result(scratch, "hcasim run --mode reg_phys_mr " + arguments);
  };
  const auto seconds = [&](const std::string& arguments) {
    return run(arguments).at("sim_seconds").get<double>();
  };
  CHECK(seconds("days.trace") < 0.001);
  CHECK(seconds("days.trace --pace recorded") == Approx(172800).margin(0.001));
  CHECK(seconds("days.trace --pace recorded --speed 4") == Approx(43200).margin(0.001));
  // With one slot the fourth I/O waits for the other three.
  const nlohmann::json queued = run("burst.trace --pace recorded --set protocol.slots=1");
  CHECK(queued.at("latency_us").at("max").get<double>() ==
        Approx(queued.at("sim_seconds").get<double>() * 1e6));
  // One second of compute and then two; the twelve that the calls took are replaced.
  CHECK(seconds("program.trace") == Approx(3).margin(0.002));
  CHECK(run("burst.trace --warmup 3").at("ios") == 1);
}

TEST_CASE("sensitivity finds what limits each mode") {
  const nlohmann::json modes =
      printed_json(Scratch(), "hcasim compare --ios 100 --modes mw,reg_phys_mr --sensitivity")
          .at("sensitivity");
  CHECK_THAT(modes.at(0).at("levers").at(0).at("parameter").get<std::string>(), ContainsSubstring("bind."));
  CHECK(modes.at(1).at("levers").at(0).at("parameter") == "firmware.processors");
}

TEST_CASE("robustness varies uncertain parameters, but not so far that windows overtake FMRs", "[long]") {
  const nlohmann::json found =
      printed_json(Scratch(),
                   "hcasim compare --ios 200 --modes fmr,mw --robustness 4 --set host.interrupt=3us")
          .at("robustness");
  const nlohmann::json& varied = found.at("parameters");
  CHECK(std::count(varied.begin(), varied.end(), "workload.reuse") == 1);
  CHECK(std::count(varied.begin(), varied.end(), "host.interrupt") == 0);
  CHECK(found.at("orderings").at(0).at("holds") == 4);
  const nlohmann::json& windows = found.at("spreads").at(1);
  CHECK(windows.at("min") < windows.at("max"));
  CHECK(windows.at("min") > 0.8 * 150);
  CHECK(windows.at("max") < 1.2 * 150);
}

}  // namespace hcasim::test
