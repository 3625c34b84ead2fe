#include <nlohmann/json.hpp>

#include "tests/support/catch.hpp"
#include "tests/support/scratch.hpp"

namespace hcasim::test {
namespace {

using nlohmann::json;

const std::string original_sweep =
    "hcasim sweep nfs --vary workload.depth=1,4 --modes fmr,bounce --ios 50 --out sweep";

/// A folder with a copy of the stored files.
class Stored : public Scratch {
 public:
  Stored() { REQUIRE(run(R"(cp -r "$SOURCE/tests/released/stored/." .)").status == 0); }

  /// A check may fail, since the model has moved on.
  json ask(const std::string& command) const {
    const Finished finished = run(command + " --json");
    INFO(command << "\n" << finished.err);
    REQUIRE(finished.status <= 1);
    return json::parse(finished.out);
  }
};

TEST_CASE("the released configs keep their values") {
  const Stored stored;
  const auto sync_tpt = [&](const std::string& config) {
    return stored.ask("hcasim run --mode fmr --ios 1 --config " + config)
        .at("config")
        .at("firmware.SYNC_TPT.base");
  };
  CHECK(sync_tpt("calibrated.toml") == "45.89us");
  CHECK(sync_tpt("utf-16.toml") == "77\u00B5s");
}

TEST_CASE("the released traces keep their I/Os, and replay whole in every mode") {
  const auto [trace, reads, writes, bytes] = GENERATE(table<std::string, int, int, int>(
      {{"by-hand.trace", 2, 2, 171264}, {"converted.trace", 129, 71, 7487488}}));
  const Stored stored;
  const json summary = stored.ask("hcasim inspect " + trace);
  CHECK(summary.at("reads") == reads);
  CHECK(summary.at("writes") == writes);
  const json results = stored.ask("hcasim compare --no-ranges " + trace).at("results");
  CHECK(results.size() >= 7);
  for (const json& result : results) {
    CHECK(result.at("ios") == reads + writes);
    CHECK(result.at("bytes") == bytes);
  }
}

TEST_CASE("the released tables keep their rows, and the released script passes") {
  const Stored stored;
  const json baseline = stored.ask("hcasim check baseline.csv").at("rows");
  CHECK(baseline.size() == 9);
  CHECK(baseline.back().at("expected") == 10.6048);
  CHECK(stored.ask("hcasim check windows-1252.csv").at("rows").at(0).at("expected") == 5.44);
  CHECK(stored.run("hcasim script script.hca").status == 0);
}

TEST_CASE("the released sweep opens alone or with its command, and keeps every cell and file") {
  const std::string command = GENERATE_COPY(std::string("hcasim sweep --reopen --out sweep"), original_sweep,
                                            original_sweep + " --reopen");
  const Stored stored;
  const Finished finished = stored.run("mv sweep/results.csv released.csv && " + command);
  INFO(command << "\n" << finished.err);
  REQUIRE(finished.status == 0);
  CHECK_THAT(finished.out,
             ContainsSubstring("nfs: 50 I/Os of 32 KiB") && ContainsSubstring("Simulated by hcasim 0.1.0"));
  // Later columns follow the released ones, and no metric that the release lacked is made up.
  CHECK(stored
            .run(R"sh(columns=$(head -n 1 released.csv | tr , '\n' | wc -l)
    cut -d, -f "1-$columns" sweep/results.csv | diff - released.csv)sh")
            .status == 0);
  CHECK(
      stored
          .run(
              R"(diff -r -x results.csv -x report.html -x .lock sweep "$SOURCE/tests/released/stored/sweep")")
          .status == 0);
}

TEST_CASE("the released sweep is not taken for another that is asked for") {
  const auto [arguments, cause] = GENERATE(table<std::string, std::string>({
      {"nfs --vary depth=1,4 --modes fmr,bounce --ios 60", "workload.ios on tavor was '50'"},
      {"nfs --vary depth=1,4 --modes fmr,bounce", "workload.ios on tavor was '50'"},
      {"nfs --vary depth=1,4 --modes fmr,bounce --ios 50 --set link.latency=9us --reopen",
       "link.latency on tavor was"},
      {"nfs --vary depth=1,4 --ios 50", "--modes was"},
      {"srp --vary depth=1,4 --modes fmr,bounce --ios 50", "it holds another sweep"},
      {"--reopen --ios 60", "leave out --ios"},
  }));
  const Stored stored;
  const Finished finished = stored.run("hcasim sweep --out sweep " + arguments);
  CHECK(finished.status == 2);
  CHECK_THAT(finished.err, ContainsSubstring(cause));
  CHECK(stored.run(R"(diff -r -x .lock sweep "$SOURCE/tests/released/stored/sweep")").status == 0);
}

}  // namespace
}  // namespace hcasim::test
