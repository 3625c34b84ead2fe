// Budgets, causes, --update and diff, through the program.

#include <fmt/core.h>

#include <algorithm>
#include <nlohmann/json.hpp>

#include "base/encoding.hpp"
#include "base/text.hpp"
#include "studies/bench.hpp"
#include "studies/check.hpp"
#include "tests/support/catch.hpp"
#include "tests/support/scratch.hpp"

namespace hcasim::test {
namespace {

// NOP has no mailbox, so its execute phase is its cost and nothing else.
const std::string nop_costs_2_5 = " --set firmware.NOP.base=2.5us";

nlohmann::json gate_json(const Scratch& scratch, const std::string& command, int status) {
  const Finished finished = scratch.run(command + " --json");
  INFO(command << "\n" << finished.err);
  REQUIRE(finished.status == status);
  return nlohmann::json::parse(finished.out);
}

/// The titles of the causes, when a bench of some experiments on Arbel is checked with a change.
std::vector<std::string> causes_after(const std::string& experiments,
                                      const std::vector<std::string>& changes) {
  BenchRequest request{
      .configs = {"arbel"}, .sizes = {4 * kib}, .depths = {0}, .modes = {"reg_phys_mr", "mw"}};
  for (const std::string& name : split(experiments, ','))
    request.experiments.push_back(&find_experiment(name, {}));
  RowOverrides overrides;
  for (const std::string& change : changes) {
    // "KEY+NANOSECONDS"
    const std::vector<std::string> parts = split(change, '+');
    const double ns = load_config({.adapter = "arbel"}).number(parts[0]) / 1000 + std::stod(parts[1]);
    overrides.set.push_back({parts[0] + "=" + std::to_string(ns) + "ns"});
  }
  const CheckResult result = check_table({"t", run_bench(request, 2)}, overrides, {}, 2);
  std::vector<std::string> titles;
  std::size_t explained = 0;
  for (const FailureCause& cause : result.causes) {
    titles.push_back(cause.title);
    explained += cause.rows.size();
  }
  CHECK(explained == summarize_errors(result.rows).failed);
  std::sort(titles.begin(), titles.end());
  return titles;
}

TEST_CASE("a budget passes on its side of the value, with no slack but its own") {
  const auto passes = [](const std::string& cells, double predicted) {
    const MeasurementTable table =
        parse_measurements("experiment,unit,value,limit,tolerance\nNOP,us," + cells, "t");
    return judge_rows(table.rows, std::vector{predicted}, 0.5).front().pass;
  };
  for (const std::string cells : {"<=80", "80,max", "\u2264 80", "<=80,MAX"}) {
    INFO(cells);
    CHECK(passes(cells, 1));
    CHECK(passes(cells, 80));
    CHECK_FALSE(passes(cells, 80.01));
  }
  for (const std::string cells : {">=80", "80,min"}) {
    CHECK(passes(cells, 800));
    CHECK_FALSE(passes(cells, 79.99));
  }
  CHECK(passes("80,max,5%", 84));
  CHECK_FALSE(passes("80,max,5%", 84.1));
  CHECK_THROWS_WITH(passes("<=80,min", 1), ContainsSubstring("t:2: the value is written as a max"));
  CHECK_THROWS_WITH(passes("80,most", 1), ContainsSubstring("unknown limit"));
}

TEST_CASE("p99.9 sees a delay of one call in 200, which p99 does not") {
  const std::string row = "NOP,execute,firmware.NOP.base=2us firmware.NOP.tail=0@199+100us@1,1,us,";
  const CheckResult result = check_table(
      parse_measurements("experiment,phase,set,value,unit,statistic\n" + row + "p99\n" + row + "P99.9", "t"),
      {}, {}, 2);
  CHECK(result.rows[0].predicted == Approx(2));
  CHECK(result.rows[1].predicted == Approx(102));
}

TEST_CASE("calibrate fits to no budget") {
  const Scratch scratch;
  scratch.write("t.csv", "experiment,phase,value,unit\nNOP,execute,3,us\nNOP,execute,<=9,us\n");
  const nlohmann::json fit =
      gate_json(scratch, "hcasim calibrate t.csv --fit firmware.NOP.base -o c.toml", 0);
  CHECK(std::stod(fit.at("parameters").at(0).at("after").get<std::string>()) == Approx(3).epsilon(0.01));
}

TEST_CASE("failures are put down to the part that was changed") {
  using Titles = std::vector<std::string>;
  CHECK(causes_after("reg_phys_mr,nfs_read,SW2HW_MPT,WRITE_MTT", {"firmware.WRITE_MTT.base+9000"}) ==
        Titles{"WRITE_MTT execute +9.0 us"});
  CHECK(causes_after("reg_phys_mr,SW2HW_MPT,WRITE_MTT",
                     {"firmware.WRITE_MTT.base+2000", "firmware.SW2HW_MPT.base+2000"}) ==
        Titles{"SW2HW_MPT execute +2.0 us", "WRITE_MTT execute +2.0 us"});
  CHECK(causes_after("NOP,SYNC_TPT,reg_phys_mr,read_lat_event", {"host.interrupt+3000"}) ==
        Titles{"interrupt of 2 commands +3.0 us"});
  CHECK(causes_after("mw_bind,mw_unbind,nfs_read", {"bind.execute+5000"}).size() == 1);
  CHECK(causes_after("WRITE_MTT,mw_bind,write_lat,dma_read_lat", {"bus.read_latency+1000"}) ==
        Titles{"dma_read_lat 4KiB +1.0 us"});
  CHECK(causes_after("WRITE_MTT,write_lat", {"link.latency+4000", "firmware.WRITE_MTT.base+2000"}) ==
        Titles{"WRITE_MTT execute +2.0 us", "write_lat 4KiB +4.0 us"});
}

TEST_CASE("the screen, JUnit, Markdown and the page name the cause, and keep a user's text as text") {
  const Scratch scratch;
  scratch.write("<b>&|@x.csv",
                "experiment,phase,value,unit\nNOP,,<=1,us\nNOP,execute,2,us\nNOP,queue,0,us\n");
  const Finished finished =
      scratch.run("hcasim check '<b>&|@x.csv' --junit j.xml --markdown m.md --report r.html" + nop_costs_2_5);
  CHECK(finished.status == 1);
  for (const std::string& text :
       {finished.out, scratch.read("j.xml"), scratch.read("m.md"), scratch.read("r.html")})
    CHECK_THAT(text, ContainsSubstring("NOP execute +0.50 us; 1 row follows from it"));
  CHECK_THAT(scratch.read("j.xml"),
             ContainsSubstring(R"(tests="3" failures="2")") &&
                 ContainsSubstring(R"(type="budget" message="NOP execute +0.50 us: expected &lt;=1 us)") &&
                 !ContainsSubstring("<b>"));
  CHECK_THAT(scratch.read("m.md"), ContainsSubstring(R"(\<b\>\&\|\@&#8203;x.csv)"));
}

TEST_CASE("--update changes the digits of the values that failed, and no other byte") {
  struct Case {
    std::string before;
    std::string after;
    std::string encoding = "UTF-8";
  };
  const auto spreadsheet = [](const std::string& value) {
    return "\uFEFFWeek 12;;\r\nNote;Experiment;Phase;Value;Unit;Tolerance\r\n\"two\r\nlines; "
           "\u00B5\";NOP;execute; \"" +
           value +
           "\" ;\u00B5s\r\n# 5\" remark\r\n\r\nloose;NOP;execute;2,4;us;10%\r\nbudget;NOP;execute;<=9,5;us";
  };
  const std::string header = "experiment,phase,value,unit\n";
  const std::vector<Case> cases{
      {spreadsheet("2,0"), spreadsheet("2,5")},
      {spreadsheet("2,0"), spreadsheet("2,5"), "UTF-16LE"},
      {spreadsheet("2,0").substr(3), spreadsheet("2,5").substr(3), "windows-1252"},
      {"experiment,phase,value,unit\rNOP,execute, 2 ,us\r#NOP,execute,2,us\rNOP,execute,2e3,ns\r",
       "experiment,phase,value,unit\rNOP,execute, 2.5 ,us\r#NOP,execute,2,us\rNOP,execute,2500,ns\r"},
      // A decimal comma needs quotes here, and the table must go on showing which mark is decimal.
      {header + "NOP,execute,2,us\nNOP,execute,\"7,5\",ns\nNOP,execute,2.500,ns\n",
       header + "NOP,execute,\"2,5\",us\nNOP,execute,\"2500,0\",ns\nNOP,execute,2.500,ns\n"},
  };
  const Scratch scratch;
  for (const Case& one : cases) {
    scratch.write("t.csv", from_utf8(one.before, one.encoding));
    const Finished finished = scratch.run("hcasim check t.csv --update" + nop_costs_2_5);
    INFO(one.encoding << "\n" << one.before << finished.err);
    CHECK(finished.status == 0);
    CHECK(scratch.read("t.csv") == from_utf8(one.after, one.encoding));
    CHECK(scratch.run("hcasim check t.csv" + nop_costs_2_5).status == 0);
  }
}

TEST_CASE("--update leaves a missed budget failing, and the rows that --only passes over") {
  const Scratch scratch;
  const std::string start =
      "experiment,phase,value,unit,limit\nSYNC_TPT,,1,us\nNOP,execute,1,us,max\nNOP,execute,";
  scratch.write("t.csv", start + "1,us\n");
  CHECK(gate_json(scratch, "hcasim check t.csv --update --only experiment=NOP" + nop_costs_2_5, 1)
            .at("updated") == 1);
  CHECK(scratch.read("t.csv") == start + "2.5,us\n");
}

TEST_CASE("--update warns when the new values come from a config that the table does not name") {
  const Scratch scratch;
  scratch.write("chip.toml", "extends = \"tavor\"\nfirmware.NOP.base = \"9us\"\n");
  const auto warnings = [&](const std::string& config) {
    scratch.write("t.csv", "config,experiment,value,unit\n" + config + ",NOP,1,us\n");
    return scratch.run("hcasim check t.csv --config chip.toml --update").err;
  };
  CHECK_THAT(warnings("tavor"), ContainsSubstring("hold only with the same --config"));
  CHECK(warnings("chip.toml").empty());
}

TEST_CASE("--update refuses what is no user's table, and loses nothing when it fails") {
  const Scratch scratch;
  const std::string table = "experiment,value,unit\nNOP,1,us\n";
  scratch.write("t.csv", table);
  scratch.write("bad.csv", table + "MAP_ICM,1,us\n");
  scratch.write("osu.txt", "# OSU MPI Latency Test v5.6\n4 1.5\n");
  const std::vector<std::pair<std::string, std::string>> cases{
      {"hcasim check published --update", "is a shipped table"},
      {"cp \"$SOURCE/configs/measurements/later.csv\" . && hcasim check later.csv --update",
       "is a shipped table"},
      {"hcasim check - --update <t.csv", "not a file that can be rewritten"},
      {"hcasim check osu.txt --update", "a benchmark's own output"},
      {"hcasim check bad.csv --update", "bad.csv:3: tavor has no MAP_ICM"},
      {"ulimit -f 0; hcasim check t.csv --update", "t.csv: cannot write"},
  };
  for (const auto& [command, cause] : cases)
    CHECK_THAT(scratch.run("(" + command + "; echo status $?) 2>&1 | cat").out,
               ContainsSubstring(cause) && ContainsSubstring("status 2"));
  CHECK(scratch.read("t.csv") == table);
  CHECK(scratch.read("bad.csv") == table + "MAP_ICM,1,us\n");
}

TEST_CASE("bench warns before it replaces a table only if that was edited") {
  const Scratch scratch;
  const std::string bench = "hcasim bench NOP --depth 0 --csv t.csv";
  CHECK(scratch.run(bench + " && " + bench).err.empty());
  for (const std::string edit : {"2s/,us,,/,us,5%,/", "2s/mean,/mean,<=/", "1s/$/,note/", "2i# why",
                                 "2s/bench$/bench; mine/", "s/,/;/g"}) {
    INFO(edit);
    CHECK_THAT(scratch.run(fmt::format("sed -i '{}' t.csv && {}", edit, bench)).err,
               ContainsSubstring("check t.csv --update"));
  }
}

TEST_CASE("bench takes several configs, and gives each the experiments that it can run") {
  const Scratch scratch;
  REQUIRE(scratch.run("hcasim bench NOP MAP_ICM --size 256KiB --depth 0 --config tavor,arbel --csv t.csv")
              .status == 0);
  CHECK(scratch.run("cut -d, -f1,2 t.csv | uniq").out ==
        "config,experiment\ntavor,NOP\narbel,NOP\narbel,MAP_ICM\n");
  CHECK(scratch.run("hcasim check t.csv").status == 0);
}

TEST_CASE("diff names the rows that moved and the parameters that differ, of tables and of configs") {
  const Scratch scratch;
  scratch.write("a.toml", "extends = 'arbel'\nfirmware.NOP.base = '2us'\nlink.latency = '1us'\n");
  scratch.write("b.toml", "extends = 'a.toml'\nfirmware.NOP.base = '3us'\nlink.latency = '1000ns'\n");
  const std::string bench = "hcasim bench NOP QUERY_FW --depth 0 --config ";
  REQUIRE(scratch
              .run(bench + "a.toml --csv a.csv && " + bench + "b.toml --csv b.csv && " + bench +
                   "a.toml --set firmware.NOP.base=3us --csv set.csv")
              .status == 0);
  for (const std::string operands :
       {"a.csv b.csv", "a.csv set.csv", "a.toml b.toml --only experiment=NOP,QUERY_FW"}) {
    INFO(operands);
    const nlohmann::json found = gate_json(scratch, "hcasim diff " + operands, 1);
    REQUIRE(found.at("parameters").size() == 1);
    CHECK(found["parameters"][0]["name"] == "firmware.NOP.base");
    CHECK(found["parameters"][0]["after"] == "3us");
    std::size_t executes = 0;
    for (const nlohmann::json& row : found.at("rows")) {
      CHECK(row.at("experiment") == "NOP");
      if (row.at("phase") != "execute" || !row.at("depth").is_null()) continue;
      ++executes;
      CHECK(row.at("after").get<double>() == Approx(3));
      CHECK(row.at("change").get<double>() == Approx(0.5));
    }
    CHECK(executes == 1);
  }
  CHECK(
      scratch.run("hcasim diff a.csv a.csv && hcasim diff b.csv set.csv && hcasim diff arbel arbel").status ==
      0);
  CHECK_THAT(scratch.run("hcasim diff a.csv b.toml").err, ContainsSubstring("two tables or two configs"));
}

TEST_CASE("diff pairs rows in any order and unit, and lists those without a partner") {
  const Scratch scratch;
  scratch.write("a.csv", "experiment,size,value,unit\nNOP,,2,us\nreg_mr,4KiB,100,us\nSYNC_TPT,,50,us\n");
  scratch.write("b.csv", "experiment,size,value,unit\nreg_mr,4096B,0.102,ms\nNOP,,2000,ns\nQUERY_FW,,9,us\n");
  const nlohmann::json rows = gate_json(scratch, "hcasim diff a.csv b.csv", 1).at("rows");
  REQUIRE(rows.size() == 3);
  CHECK(rows[0].at("after").get<double>() == Approx(102));
  CHECK(rows[1].at("after").is_null());
  CHECK(rows[2].at("before").is_null());
  CHECK(scratch.run("hcasim diff a.csv b.csv --only experiment=reg_mr,NOP --tolerance 5%").status == 0);
}

TEST_CASE("diff finds a parameter that differs for one preset only") {
  const Scratch scratch;
  scratch.write("b.toml", "extends = 'arbel'\npreset.mpi.protocol.io_cost = '7us'\n");
  CHECK(gate_json(scratch, "hcasim diff arbel b.toml --only experiment=NOP", 1)
            .at("parameters")
            .at(0)
            .at("name") == "preset.mpi.protocol.io_cost");
}

TEST_CASE("the example's jobs pass, fail on a change, and pass again once it is accepted", "[long]") {
  const Scratch scratch;
  REQUIRE(scratch.run("cp -r \"$SOURCE/examples/latency-gate/.\" .").status == 0);
  const auto jobs_give = [&](int status) {
    for (const std::string job : {".gitlab-ci.yml", ".github/workflows/latencies.yml"}) {
      const Finished finished =
          scratch.run("sh -c \"$(grep -o 'hcasim check .*' " + job + " || echo exit 9)\"");
      INFO(job << "\n" << finished.out << finished.err);
      CHECK(finished.status == status);
    }
  };
  jobs_give(0);
  scratch.run("sed -i 's/^WRITE_MTT.base = \"36us\"/WRITE_MTT.base = \"38us\"/' chip.toml");
  jobs_give(1);
  CHECK_THAT(scratch.read("latencies.md"), ContainsSubstring("WRITE_MTT execute +2.0 us"));
  CHECK(scratch.run("hcasim check latencies.csv --update").status == 0);
  jobs_give(0);
}

}  // namespace
}  // namespace hcasim::test
