// bench, check and calibrate, as a user runs them.

#include <cmath>
#include <nlohmann/json.hpp>

#include "testbench/configure.hpp"
#include "tests/support/catch.hpp"
#include "tests/support/scratch.hpp"

namespace hcasim::test {
namespace {

bool mentions(const std::string& text, const std::string& part) {
  UNSCOPED_INFO(text);
  return text.find(part) != std::string::npos;
}

/// NOP executes in exactly 10 us.
constexpr const char* nop_table =
    "experiment,phase,value,unit,tolerance,set,source\n"
    "NOP,execute,10.05,us,,firmware.NOP.base=10us,\n"
    "NOP,execute,8000,ns,30%,firmware.NOP.base=10us,\n"
    "NOP,execute,12.5,us,,firmware.NOP.base=10us,<lab> & co\n";

TEST_CASE("check keeps the table's order in JSON, and puts failures first on screen") {
  const Scratch scratch;
  scratch.write("<t>.csv", nop_table);
  const Finished json = scratch.run("hcasim check '<t>.csv' --json --junit out.xml");
  CHECK(json.status == 1);
  const nlohmann::json rows = nlohmann::json::parse(json.out).at("rows");
  REQUIRE(rows.size() == 3);
  CHECK(rows[0].at("pass") == true);
  CHECK(rows[1].at("pass") == true);
  CHECK(rows[1].at("predicted") == 10000.0);
  CHECK(rows[1].at("error") == 0.25);
  CHECK(rows[2].at("pass") == false);
  CHECK(mentions(scratch.read("out.xml"), R"(name="&lt;t>.csv" tests="3" failures="1")"));

  const std::string text = scratch.run("hcasim check '<t>.csv'").out;
  CHECK(text.find("-20.0%") < text.find("+25.0%"));
  CHECK(text.find("+25.0%") < text.find("-0.5%"));
  CHECK(mentions(text, "Commands not covered on tavor: SYNC_TPT,"));
  CHECK_FALSE(mentions(text, "NOP,"));
}

TEST_CASE("options win over a row's tolerance and set") {
  const Scratch scratch;
  scratch.write("t.csv", nop_table);
  CHECK(scratch.run("hcasim check t.csv --tolerance 26%").status == 0);
  CHECK(scratch.run("hcasim check t.csv --tolerance 24%").status == 1);
  CHECK(scratch.run("hcasim check t.csv --tolerance 26% --set firmware.NOP.base=20us").status == 1);
}

TEST_CASE("bad input to check and calibrate is status 2, and harms no file") {
  const Scratch scratch;
  scratch.write("t.csv", nop_table);
  scratch.write("empty.csv", "experiment,value,unit\n");
  scratch.write("checks.csv", "experiment,value,unit,use\nNOP,1,us,check\n");
  scratch.write("base.toml", "extends = 'arbel'\n");
  const std::vector<std::pair<std::string, std::string>> cases{
      {"check empty.csv --junit out", "no rows"},
      {"check t.csv --junit t.csv", "is an input too"},
      {"check t.csv --only mode=fmr", "no row has"},
      {"bench SYNC_TTP --csv out", "SYNC_TPT"},
      {"calibrate checks.csv --fit firmware.NOP.base -o out", "nothing to fit to"},
      {"calibrate t.csv --fit link.rate -o out", "has no range"},
      {"calibrate t.csv --fit bus.kind -o out", "is not a number"},
      {"calibrate t.csv --fit link.latency=2us:1us -o out", "has no room"},
      {"calibrate t.csv --fit link.latency --config base.toml -o base.toml", "is an input too"},
  };
  for (const auto& [command, cause] : cases) {
    const Finished finished = scratch.run("hcasim " + command);
    INFO(command);
    CHECK(finished.status == 2);
    CHECK(mentions(finished.err, cause));
  }
  CHECK_FALSE(scratch.exists("out"));
  CHECK(scratch.read("t.csv") == nop_table);
}

TEST_CASE("a table from bench passes check from any folder, and is the same whatever --jobs is") {
  const Scratch scratch;
  scratch.write("chip.toml", "extends = 'arbel'\nfirmware.NOP.base = '7us'\n");
  const std::string bench = "hcasim bench NOP write_bw --config chip.toml --set link.rate=4Gbit/s";
  REQUIRE(scratch.run("mkdir a b && " + bench + " -j 1 --csv a/1.csv && " + bench + " -j 3 --csv a/3.csv")
              .status == 0);
  CHECK(scratch.read("a/1.csv") == scratch.read("a/3.csv"));
  CHECK(scratch.run("mkdir b/c && cd b/c && hcasim check ../../a/1.csv --tolerance 0.001%").status == 0);
}

TEST_CASE("calibrate recovers perturbed parameters within 2%") {
  const Scratch scratch;
  const std::vector<std::pair<std::string, std::string>> truth{
      {"firmware.SYNC_TPT.base", "21us"},       {"firmware.WRITE_MTT.base", "60us"},
      {"firmware.WRITE_MTT.per_entry", "70cy"}, {"bind.execute", "2.5us"},
      {"adapter.read_response", "800cy"},       {"link.latency", "0.9us"}};
  std::string bench =
      "hcasim bench SYNC_TPT WRITE_MTT mw_bind read_lat write_lat --size 4KiB,256KiB --depth 0 --csv lab.csv";
  std::string calibrate = "hcasim calibrate lab.csv -o fitted.toml --json";
  for (const auto& [name, value] : truth) {
    bench.append(" --set ").append(name).append("=").append(value);
    calibrate.append(" --fit ").append(name);
  }
  REQUIRE(scratch.run(bench).status == 0);
  const Finished finished = scratch.run(calibrate);
  REQUIRE(finished.status == 0);
  const nlohmann::json report = nlohmann::json::parse(finished.out);
  CHECK(report.at("before").at("fit").at("worst") > 0.3);
  CHECK(report.at("after").at("fit").at("worst") < 0.01);
  CHECK(report.at("warnings").empty());

  const Config fitted = load_config({.adapter = scratch.path("fitted.toml")});
  for (const auto& [name, value] : truth) {
    INFO(name << " is " << fitted.text(name));
    CHECK(std::abs(fitted.number(name) / fitted.number_from(name, value) - 1) < 0.02);
    CHECK(fitted.setting(name).basis == Basis::fitted);
  }
}

TEST_CASE("calibrate reports on check rows, and never fits to them") {
  const Scratch scratch;
  scratch.write("t.csv", "experiment,phase,value,unit,use\nNOP,execute,5,us,fit\nNOP,execute,10,us,check\n");
  const nlohmann::json report = nlohmann::json::parse(
      scratch.run("hcasim calibrate t.csv --fit firmware.NOP.base -o c.toml --json").out);
  CHECK(report.at("parameters").at(0).at("after") == "5us");
  CHECK(report.at("after").at("check").at("worst") == 0.5);
}

TEST_CASE("calibrate warns of what the data cannot decide") {
  const Scratch scratch;
  scratch.write("t.csv", "experiment,phase,value,unit\nreg_phys_mr,,130,us\n");
  const std::string warnings = scratch
                                   .run(
                                       "hcasim calibrate t.csv -o c.toml --fit "
                                       "firmware.WRITE_MTT.base,firmware.SW2HW_MPT.base,bind.execute")
                                   .err;
  CHECK(mentions(warnings,
                 "firmware.WRITE_MTT.base: the data cannot tell it apart from firmware.SW2HW_MPT.base\n"));
  CHECK(mentions(warnings, "bind.execute: the data cannot pin it down"));
  CHECK(load_config({.adapter = scratch.path("c.toml")}).text("bind.execute") ==
        load_config({}).text("bind.execute"));
}

TEST_CASE("calibrate goes to the end of a range for a row beyond it, and says so") {
  const Scratch scratch;
  scratch.write("t.csv", "experiment,phase,value,unit\nNOP,execute,50,us\n");
  const std::string warnings = scratch.run("hcasim calibrate t.csv -o c.toml --fit firmware.NOP.base").err;
  CHECK(mentions(warnings, "firmware.NOP.base: it stopped at the end of its range"));
  CHECK(load_config({.adapter = scratch.path("c.toml")}).text("firmware.NOP.base") == "10us");
}

TEST_CASE("fitted costs of the nfs preset leave the other presets alone") {
  const Scratch scratch;
  scratch.write("t.csv",
                "config,experiment,mode,depth,value,unit\narbel,nfs_read,fmr,1,200,MB/s\ntavor,NOP,,,1,us\n");
  const Finished finished = scratch.run("hcasim calibrate t.csv --fit protocol.io_cost -o c.toml");
  CHECK(mentions(finished.err, "the rows for tavor are left out"));
  CHECK(scratch.run("hcasim check t.csv --only config=arbel --config c.toml").status == 0);
  CHECK(load_config({.adapter = scratch.path("c.toml"), .workload = "srp"}).text("protocol.io_cost") ==
        load_config({.adapter = "arbel", .workload = "srp"}).text("protocol.io_cost"));
}

}  // namespace
}  // namespace hcasim::test
