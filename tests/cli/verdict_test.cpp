#include <nlohmann/json.hpp>

#include "tests/support/catch.hpp"
#include "tests/support/scratch.hpp"

namespace hcasim::test {
namespace {

nlohmann::json findings_of(const std::string& command) {
  const Finished finished = Scratch().run(command + " --json");
  INFO(command << "\n" << finished.err);
  REQUIRE(finished.status == 0);
  return nlohmann::json::parse(finished.out);
}

TEST_CASE("the verdict recommends no what-if, and says how often it held", "[long]") {
  const std::string command = "hcasim compare --ios 200 --modes frwr,fmr_pool,reg_phys_mr --robustness 2";
  const nlohmann::json verdict = findings_of(command).at("verdicts").at(0);
  CHECK(verdict.at("recommended") == "fmr_pool");
  CHECK(verdict.at("recommended_safe") == "reg_phys_mr");
  CHECK(verdict.at("held") == nlohmann::json{{"draws", 2}, {"recommended", 2}, {"recommended_safe", 2}});
  CHECK_THAT(verdict.at("text").at(0).get<std::string>(), ContainsSubstring("held in 2 of 2 draws"));
}

TEST_CASE("windows on eight QPs show a range whose ends are what those values give") {
  const std::string run = "hcasim run --mode mw --ios 2000 --set workload.connections=8";
  const nlohmann::json range = findings_of(run).at("results").at(0).at("ranges").at(0);
  CHECK(range.at("high").get<double>() > 3 * range.at("low").get<double>());
  for (const std::string end : {"low", "high"}) {
    std::string decided = run;
    for (const nlohmann::json& value : range.at("at_" + end)) decided += " --set " + value.get<std::string>();
    const nlohmann::json result = findings_of(decided).at("results").at(0);
    CHECK(result.at("throughput_mb_s").get<double>() == Approx(range.at(end).get<double>()).epsilon(0.05));
    CHECK(result.at("ranges").empty());
  }
  const Scratch scratch;
  const std::string text = scratch.run(run + " --report r.html").out;
  for (const std::string& shown : {text, scratch.read("r.html")})
    CHECK(shown.find("only the sum of bind.execute and bind.dma_flush is fitted") != std::string::npos);
}

TEST_CASE("a mode that pays the whole of a fitted sum has no range, and one that pays a part has") {
  const nlohmann::json results =
      findings_of("hcasim compare --ios 300 --modes mw,reg_phys_mr,reg_direct").at("results");
  CHECK(results.at(0).at("ranges").empty());
  CHECK(results.at(1).at("ranges").empty());
  CHECK(results.at(2).at("ranges").size() == 1);
}

TEST_CASE("where the workload sets the pace, its own figure leads") {
  const auto [pace, heading, phrase] = GENERATE(
      table<std::string, std::string, std::string>({{"recorded", "mean us", "at a mean latency of"},
                                                    {"dependent", "run time", "with a run time of 3.29 d"}}));
  const Scratch scratch;
  scratch.write("days.trace", "hcasim-trace 1\n0 a read 32KiB\n284478s a read 32KiB\n");
  const std::string options = " days.trace --modes fmr,fmr_pool --pace " + pace;
  const std::string text = scratch.run("hcasim compare" + options + " | tr -s ' '").out;
  CHECK_THAT(text, ContainsSubstring("\nmode " + heading) && ContainsSubstring(phrase) &&
                       ContainsSubstring("MPT miss/IO MTT miss/IO") && !ContainsSubstring("28447"));
  CHECK_THAT(scratch.run("hcasim sweep --vary seed=1,2 --out s" + options).out, !ContainsSubstring("MB/s"));
}

TEST_CASE("failed I/Os are told first, fail --verify, and are not ok in a sweep") {
  const Scratch scratch;
  scratch.write("huge.trace", "hcasim-trace 1\npreset mpi\n0 a write 1GiB address=0x7f0000000000\n");
  const std::string options = " huge.trace --set host.memory=1GiB ";
  const Finished plain = scratch.run("hcasim run --mode reg_mr" + options);
  CHECK(plain.status == 0);
  CHECK(plain.out.starts_with("FAILED: Under reg_mr, 1 of 1 I/Os failed"));
  CHECK(scratch.run("hcasim compare --modes reg_mr --verify" + options).status == 1);

  const Finished sweep = scratch.run("hcasim sweep --modes reg_mr --vary seed=1 --verify --out s" + options);
  CHECK(sweep.status == 1);
  CHECK(sweep.out.starts_with("FAILED: Under reg_mr"));
  CHECK_THAT(scratch.read("s/results.csv"), ContainsSubstring(",reg_mr,failed_ios,0,0,"));
}

TEST_CASE("a sweep names no best mode where nothing is registered") {
  const nlohmann::json points =
      findings_of("hcasim sweep mpi --ios 100 --vary size=64B,256KiB --modes reg_mr,pin_cache --out s")
          .at("points");
  CHECK(points.at(0).at("nothing_registered") == true);
  CHECK(points.at(0).at("best").is_null());
  CHECK(points.at(0).at("recommended").is_null());
  CHECK(points.at(1).at("recommended") == "pin_cache");
}

}  // namespace
}  // namespace hcasim::test
