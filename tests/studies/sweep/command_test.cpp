#include <algorithm>
#include <nlohmann/json.hpp>

#include "base/text.hpp"
#include "studies/sweep/description.hpp"
#include "studies/sweep/stored.hpp"
#include "tests/support/catch.hpp"
#include "tests/support/scratch.hpp"

namespace hcasim::test {
namespace {

/// Six runs.
const std::string small_sweep = "hcasim sweep --vary 'size=4KiB..16KiB*2' --modes fmr,mw --depth 2 --ios 20";

/// Its first run is over at once, and its second would take hours.
const std::string endless_sweep = "hcasim sweep --vary ios=20,1000000000 --modes fmr --jobs 1";

/// Defines `await TEST` for a shell, which gives up after a minute.
const std::string with_await =
    "await() { n=0; until eval \"$1\"; do n=$((n + 1)); [ $n -lt 6000 ] || return 1; sleep 0.01; done; }\n";

void require_success(const Scratch& scratch, const std::string& command) {
  const Finished finished = scratch.run(command);
  INFO(command << "\n" << finished.out << finished.err);
  REQUIRE(finished.status == 0);
}

void require_refusal(const Scratch& scratch, const std::string& command, const std::string& cause) {
  const Finished finished = scratch.run(command);
  INFO(command);
  CHECK_THAT(finished.err, ContainsSubstring(cause));
  REQUIRE(finished.status == 2);
}

std::vector<std::string> csv_column(const std::string& csv, const std::string& name) {
  const std::vector<std::string> lines = split(trim(csv), '\n');
  const std::vector<std::string> header = split(lines.front(), ',');
  const auto index = static_cast<std::size_t>(std::find(header.begin(), header.end(), name) - header.begin());
  std::vector<std::string> cells;
  for (const std::string& line : std::span(lines).subspan(1)) cells.push_back(split(line, ',').at(index));
  return cells;
}

TEST_CASE("a sweep has a row for each point and mode, with the figures that compare gives") {
  const Scratch scratch;
  require_success(scratch, small_sweep + " --config tavor,arbel --out s");
  const std::string csv = scratch.read("s/results.csv");
  CHECK(join(csv_column(csv, "workload.size_bytes"), " ") ==
        "4096 4096 8192 8192 16384 16384 4096 4096 8192 8192 16384 16384");
  CHECK(csv_column(csv, "config").at(9) == "arbel");
  CHECK(csv_column(csv, "mode").at(9) == "mw");
  const auto alone = nlohmann::json::parse(
      scratch.run("hcasim compare --config arbel --modes mw --size 8KiB --depth 2 --ios 20 --json").out);
  CHECK(std::stod(csv_column(csv, "throughput_mb_s").at(9)) ==
        alone["results"][0]["throughput_mb_s"].get<double>());

  const auto json =
      nlohmann::json::parse(scratch.run(small_sweep + " --config tavor,arbel --out s --json").out);
  CHECK(json["points"][4]["values"]["workload.size"] == "8KiB");
  CHECK(json["points"][4]["results"][1]["latency_us"] == alone["results"][0]["latency_us"]);
}

TEST_CASE("a sweep marks what-ifs, recommends a real mode, and repeats the runs' warnings") {
  const Scratch scratch;
  const std::string sweep = "hcasim sweep --vary workload.size=16KiB,32KiB --ios 100 ";
  CHECK_THAT(scratch.run(sweep + "--modes frwr,reg_phys_mr --out a").out,
             ContainsSubstring("frwr (what-if)") &&
                 ContainsSubstring("Recommended: reg_phys_mr throughout") &&
                 ContainsSubstring("frwr is a what-if: "));
  CHECK_THAT(scratch.run(sweep + "--modes fmr_pool --out b").out, ContainsSubstring("pool_flushes"));
}

TEST_CASE("a sweep ends with the same bytes however it was broken or split") {
  const Scratch scratch;
  require_success(scratch, small_sweep + " --out whole --jobs 1");
  const std::string sweep = small_sweep + " --out other";

  SECTION("by shards, of which the last writes the results") {
    require_success(scratch, sweep + " --shard 3/3 && " + sweep + " --shard 1/3");
    CHECK_FALSE(scratch.exists("other/results.csv"));
    require_success(scratch, sweep + " --shard 2/3");
  }
  SECTION("by two commands at once") {
    require_success(scratch, sweep + " >/dev/null & " + sweep + " && wait $!");
  }
  SECTION("by a signal") {
    const std::string signal = GENERATE("INT", "KILL");
    // A shell starts its background commands with SIGINT ignored.
    require_success(scratch, with_await + "env --default-signal=INT " + sweep + " --jobs 1 &\n" +
                                 "await '[ -e other/runs/000000.json ]' && { kill -" + signal +
                                 " $!; wait; }");
    require_success(scratch, sweep);
  }
  SECTION("by a disk that takes no more") {
    require_success(scratch, sweep + " --shard 1/2");
    require_refusal(scratch, "ulimit -f 1; " + sweep, "cannot write");
    CHECK_FALSE(scratch.exists("other/results.csv"));
    require_success(scratch, sweep);
  }
  SECTION("by a crash that damaged its files") {
    require_success(scratch,
                    "cp -r whole other && cd other/runs && : >000000.json && cp 000002.json 000001.json && "
                    "sed -i 's/\"ios\":20/\"ios\":21/' 000003.json && touch .hcasim-1-2.tmp");
    CHECK_THAT(scratch.run(sweep).err, ContainsSubstring("3 of 6 simulations are already done"));
  }
  require_success(scratch, "diff -r whole other");
}

TEST_CASE("on another cluster the array is watched there, and its last files may come late") {
  const Scratch scratch;
  // Stand-ins: the task starts a moment after the array has left the far cluster's queue.
  scratch.write("sbatch", "#!/bin/sh\nfor last; do :; done\necho \"$last\" >queued\necho '42;far'\n");
  scratch.write("squeue", R"(#!/bin/sh
case "$*" in *--clusters=far*) ;; *) exit 0 ;; esac
echo 'CLUSTER: far'
[ -e seen ] || { touch seen; echo 42; exit; }
(sleep 0.3; SLURM_ARRAY_TASK_ID=1 sh $(cat queued)) >log 2>&1 &
)");
  scratch.write("scontrol", "#!/bin/sh\n[ \"$1\" = --clusters=far ] && echo 'MaxArraySize            = 2'\n");
  const Finished finished = scratch.run("chmod +x s* && PATH=$PWD:$PATH " + small_sweep +
                                        " --out far --slurm --sbatch=--clusters=far");
  INFO(finished.err);
  CHECK(finished.status == 0);
  CHECK_THAT(finished.err, ContainsSubstring("job 42 on far, an array of 1, which is the most"));
  require_success(scratch, small_sweep + " --out local && diff far/results.csv local/results.csv");
}

TEST_CASE("without locks a shard leaves the temporary files that another may be writing") {
  const Scratch scratch;
  require_success(scratch, small_sweep +
                               " --out s --shard 1/2 && cd s/runs && touch .hcasim-new.tmp && touch -d '2 "
                               "hours ago' .hcasim-old.tmp");
  // LeakSanitizer cannot work under strace.
  require_success(scratch,
                  "ASAN_OPTIONS=detect_leaks=0 strace -f -o calls -P $PWD/s/.lock -e trace=fcntl -e "
                  "inject=fcntl:error=ENOLCK " +
                      small_sweep + " --out s --shard 2/2");
  CHECK(scratch.exists("s/runs/.hcasim-new.tmp"));
  CHECK(!scratch.exists("s/runs/.hcasim-old.tmp"));
  CHECK(scratch.exists("s/results.csv"));
}

TEST_CASE("a killed sweep keeps what it finished, and leaves no child") {
  const Scratch scratch;
  require_success(scratch, with_await + endless_sweep + " --out s & parent=$!\n" + R"(
    trap 'kill -KILL $parent $child' EXIT
    await '[ -e s/runs/000000.json ] && sleep 0.2 && child=$(pgrep -P $parent)' || exit 1
    )" + endless_sweep + R"( --out s --restart 2>refusal
    kill -KILL $parent
    await '! ps -o state= -p $child | grep -qv Z' && trap - EXIT)");
  CHECK_THAT(scratch.read("refusal"), ContainsSubstring("another sweep is at work"));
  CHECK(scratch.exists("s/runs/000000.json"));
}

TEST_CASE("a simulation that is killed is reported, and the rest go on") {
  const Scratch scratch;
  const Finished finished = scratch.run(
      with_await + "hcasim sweep --vary ios=1000000000,20 --modes fmr --jobs 1 --out s & parent=$!\n" +
      "await 'child=$(pgrep -P $parent)'; kill -KILL ${child:-$parent}; wait $parent");
  CHECK(finished.status == 3);
  CHECK_THAT(finished.err, ContainsSubstring("ended by a signal"));
  CHECK(csv_column(scratch.read("s/results.csv"), "status") == std::vector<std::string>{"failed", "ok"});
}

TEST_CASE("a point whose values do not go together fails alone") {
  const Scratch scratch;
  const std::string sweep =
      "hcasim sweep --vary tpt.mtt_segments=16777216,65536 --modes fmr --ios 20 --out s";
  const Finished finished = scratch.run(sweep);
  CHECK(finished.status == 3);
  CHECK_THAT(finished.err, ContainsSubstring("1 of 2 simulations failed"));
  const std::string csv = scratch.read("s/results.csv");
  CHECK(csv_column(csv, "status") == std::vector<std::string>{"failed", "ok"});
  CHECK(scratch.run(sweep).status == 3);
  CHECK(scratch.read("s/results.csv") == csv);
}

TEST_CASE("points of another config, trace, grid or release are never mixed in") {
  const Scratch scratch;
  scratch.write("=card.toml", "extends = \"tavor\"\nlink.latency = \"1us\"\n");
  scratch.write("io.csv", "op,size\nread,4096\nwrite,8192\n");
  const std::string sweep = "hcasim sweep io.csv --config =card.toml --modes fmr --vary depth=1,2";
  require_success(scratch, sweep + " --out s");
  const std::string before = scratch.read("s/results.csv");
  CHECK(csv_column(before, "config").front() == "'=card.toml");

  std::string cause;
  SECTION("config") {
    require_success(scratch, "sed -i s/1us/9us/ ./=card.toml");
    cause = "link.latency on =card.toml was '1us' and is now '9us'";
  }
  SECTION("trace") {
    require_success(scratch, "sed -i s/4096/512/ io.csv");
    cause = "trace was";
  }
  SECTION("release") {
    require_success(scratch, R"(sed -i 's/"version": "/&0./' s/sweep.json)");
    cause = "version was";
  }
  SECTION("format") {
    require_success(scratch, R"(sed -i 's/"hcasim_sweep": 1/&0/' s/sweep.json)");
    cause = "reads format 1";
  }
  require_refusal(scratch, sweep + " --out s", cause);
  CHECK(scratch.read("s/results.csv") == before);
  require_success(scratch, sweep + " --out s --restart && " + sweep + " --out fresh && diff -r s fresh");
  require_refusal(scratch, sweep + ",3 --out s", "--vary was");
}

TEST_CASE("a folder from an earlier release reopens whole, and is never added to") {
  const Scratch scratch;
  require_success(scratch, R"(cp -r "$SOURCE/tests/studies/sweep/fixtures/format-1" s)");
  const std::string before = scratch.read("s/results.csv");
  const std::string sweep = "hcasim sweep --vary depth=1,2 --modes fmr --ios 20 --out s";
  require_refusal(scratch, sweep + " --reopen --restart", "does not go with --restart");
  require_refusal(scratch, sweep + " --reopen --seed 9", "workload.seed on tavor was");
  require_refusal(scratch, sweep + "2 --reopen", "no sweep here");

  require_success(scratch, "rm s/results.csv && " + sweep + " --reopen");
  for (const std::string& column : split(before.substr(0, before.find('\n')), ','))
    CHECK(csv_column(scratch.read("s/results.csv"), column) == csv_column(before, column));
  CHECK_THAT(scratch.read("s/report.html"), ContainsSubstring("Simulated by hcasim 0.1.0"));

  require_refusal(scratch, "rm s/runs/000001.json && " + sweep + " --reopen", "simulation 1 is missing");
  require_refusal(scratch, sweep, "one build cannot finish another's sweep");
  const Finished partial = scratch.run("rm s/results.csv && " + sweep + " --reopen");
  CHECK(partial.status == 3);
  CHECK(csv_column(scratch.read("s/results.csv"), "throughput_mb_s").at(0) ==
        csv_column(before, "throughput_mb_s").at(0));
  CHECK_FALSE(scratch.exists("s/runs/000001.json"));
}

TEST_CASE("a sweep reopens with no other option and without its inputs") {
  const Scratch scratch;
  scratch.write("card.toml", "extends = \"arbel\"\nlink.latency = \"1us\"\n");
  scratch.write("io.csv", "op,size\nread,4096\nwrite,8192\n");
  require_success(
      scratch,
      "hcasim sweep io.csv --config card.toml,tavor --modes fmr,mw:bind.execute=1us --vary depth=1,2 "
      "--vary 'link.rate=4 Gbit/s,8 Gbit/s' --require 'cpu_us_per_io<1' --out s");
  require_success(scratch, "rm io.csv card.toml && mv s/results.csv . && hcasim sweep --reopen --out s");
  CHECK(scratch.read("s/results.csv") == scratch.read("results.csv"));
  CHECK_THAT(scratch.read("s/report.html"), ContainsSubstring("hcasim sweep io.csv --vary"));
  require_refusal(scratch, "echo '{\"hcasim_sweep\": 1}' >s/sweep.json; hcasim sweep --reopen --out s",
                  "damaged");
}

TEST_CASE("a sweep is the same whatever defaults have changed or been added, but not if a given value has") {
  const SweepPlan plan({.overrides = {{"workload.ios=50"}}}, {"depth=1,2"}, {});
  const SweepManifest wanted = manifest_of(plan, "", {});
  SweepManifest stored = wanted;
  stored.identity["link.latency on tavor"] = "9us";
  stored.identity.erase("bind.execute on tavor");
  CHECK(difference_in_request(stored, wanted).empty());
  const Config then = stored_outline(stored, {}).configs.front().config;
  CHECK(then.text("link.latency") == "9us");
  CHECK_FALSE(then.schema().find("bind.execute"));

  stored.description->given.insert("link.latency on tavor");
  CHECK_THAT(difference_in_request(stored, wanted), ContainsSubstring("link.latency on tavor was '9us'"));
}

TEST_CASE("a config that is edited during a sweep stops it") {
  const Scratch scratch;
  scratch.write("card.toml", "extends = \"tavor\"\n");
  require_refusal(scratch,
                  with_await +
                      "hcasim sweep --config card.toml --vary ios=1000000000,20 --modes fmr -j1 --out s &\n" +
                      "await 'child=$(pgrep -P $!)'; echo 'link.latency = \"9us\"' >>card.toml; kill -KILL "
                      "$child; wait $!",
                  "card.toml: it changed while the sweep ran");
  CHECK_FALSE(scratch.exists("s/runs/000001.json"));
}

TEST_CASE("a sweep that cannot start says why, and harms no file") {
  const Scratch scratch;
  scratch.write("mine/results.csv", "precious");
  require_refusal(scratch, small_sweep + " --out mine --restart", "but no sweep");
  require_refusal(scratch, small_sweep + " --out mine/results.csv", "cannot make this folder");
  CHECK(scratch.read("mine/results.csv") == "precious");
  require_refusal(scratch, small_sweep, "needs --out");
  require_refusal(scratch, small_sweep + " --out s --set link.latncy=1us", "link.latency");
  require_refusal(scratch, small_sweep + " --out s --shard 1/2 --slurm", "does not go with");
  require_refusal(scratch, "printf 'op,size\\nread,512\\n' | hcasim sweep - --vary depth=1 --out s --slurm",
                  "pipe");
  CHECK_FALSE(scratch.exists("s"));
  require_refusal(scratch, "PATH=$BUILD/bin " + small_sweep + " --out s --slurm", "not on PATH");
}

TEST_CASE("the worked studies run, and read their own results") {
  const Scratch scratch;
  // All of memory needs no registration, and so always takes less CPU than a copy.
  const Finished sizes = scratch.run(
      "\"$SOURCE/examples/studies/io-size\" a --set workload.ios=10 --modes all_physical,bounce | tail -n 1 "
      "| xargs");
  CHECK_THAT(sizes.out, ContainsSubstring("all_physical 1KiB"));
  const Finished caches = scratch.run(
      "\"$SOURCE/examples/studies/mtt-cache\" b --set workload.ios=10 --set workload.warmup=0 | awk 'END { "
      "print $1, $NF }'");
  CHECK(caches.out == "fmr 1.0000\n");
  // Three clients have three QPs and one CQ on the server.
  const Finished contexts = scratch.run(
      "CLIENTS=3 \"$SOURCE/examples/studies/server-caches\" c --set workload.ios=300 --set "
      "workload.warmup=30 | "
      "awk 'END { print $1, $4 }'");
  CHECK(contexts.out == "3 4\n");
}

}  // namespace
}  // namespace hcasim::test
