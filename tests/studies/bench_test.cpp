#include "studies/bench.hpp"

#include <cmath>
#include <set>

#include "base/params/config_file.hpp"
#include "firmware_cmds/command.hpp"
#include "studies/check.hpp"
#include "tests/support/catch.hpp"
#include "tests/support/paths.hpp"

namespace hcasim::test {
namespace {

/// What the model gives for one row of "experiment,size,depth,phase,statistic,unit,set".
double predicted_for(const std::string& row, const std::string& config = "tavor") {
  const std::string text =
      "value,config,experiment,size,depth,phase,statistic,unit,set\n1," + config + "," + row;
  return check_table(parse_measurements(text, "test"), {}, {}, 1).rows.front().predicted;
}

bool is_within(double found, double expected, double share) {
  UNSCOPED_INFO(found << " against " << expected);
  return std::abs(found - expected) <= share * expected;
}

MeasurementTable baseline_of(const std::string& adapter) {
  return read_measurements(source_path("configs/baselines/" + adapter + ".csv"));
}

TEST_CASE("each adapter agrees with its baseline, which covers all of its commands", "[long]") {
  std::set<std::string_view> covered;
  for (const std::string& adapter : shipped_config_names(ConfigKind::adapter)) {
    const CheckResult result = check_table(baseline_of(adapter), {}, {}, 2);
    std::string moved;
    for (const CheckedRow& row : result.rows) {
      covered.insert(row.measurement.experiment->name);
      if (!row.pass) moved += row.measurement.label() + "; ";
    }
    INFO(adapter << ": if the change is meant, run scripts/renew-baselines");
    INFO(moved);
    CHECK(moved.empty());
    CHECK(result.uncovered.empty());
  }
  CHECK(covered.size() == all_experiments().size());
  for (const FirmwareCommand& command : firmware_commands()) CHECK(covered.contains(name_of(command.opcode)));
}

TEST_CASE("a change of 5% to one command's cost fails that command's rows, and no row that never issues it") {
  const std::set<std::string_view> issuers{"SYNC_TPT", "fmr_unmap"};
  const MeasurementTable table = baseline_of("tavor");
  const double cost_us = load_config({}).number("firmware.SYNC_TPT.base") / 1e6;
  const Override dearer{"firmware.SYNC_TPT.base=" + std::to_string(cost_us * 1.05) + "us"};
  for (const CheckedRow& row : check_table(table, {.set = {dearer}}, {}, 2).rows) {
    const Measurement& measured = row.measurement;
    INFO(measured.label());
    if (issuers.contains(measured.experiment->name)) {
      if (!measured.phase || measured.phase == CommandPhase::execute) CHECK_FALSE(row.pass);
    } else if (measured.mode != "fmr") {
      CHECK(row.pass);
    }
  }
}

TEST_CASE("the median error on the published figures is within 5%, and the worst within 15%") {
  const CheckResult result = check_table(read_measurements("published"), {}, {}, 2);
  for (const RowUse use : {RowUse::fit, RowUse::check}) {
    const ErrorSummary summary = summarize_errors(result.rows, use);
    INFO(name_of(use));
    CHECK(summary.rows >= 14);
    CHECK(summary.median <= 0.05);
  }

  for (const CheckedRow& row : result.rows) {
    INFO(row.measurement.label() << " is off by " << row.error);
    CHECK(std::abs(row.error) <= 0.15);
  }
}

TEST_CASE("a command's phases add up to its call, idle and under load") {
  const std::vector<Measurement> rows =
      run_bench({.experiments = {&find_experiment("HW2SW_MPT", {})}, .sizes = {32 * kib}}, 1);
  constexpr std::size_t rows_each = 1 + count_of<CommandPhase>;
  REQUIRE(rows.size() == 2 * rows_each);
  for (const std::size_t whole : {std::size_t{0}, rows_each}) {
    double sum = 0;
    for (std::size_t i = 1; i < rows_each; ++i) sum += rows[whole + i].value;
    CHECK(is_within(sum, rows[whole].value, 1e-9));
  }
  CHECK(rows[rows_each].value > rows[0].value);  // It shares PCI-X with the traffic.
}

// UNMAP_ICM has no mailbox and reads no table, so its execution is its cost alone. Each call is for 64 pages.
TEST_CASE("a command costs its base and so much for each entry") {
  const std::string set = "firmware.UNMAP_ICM.base=10us firmware.UNMAP_ICM.per_entry=0.5us";
  CHECK(is_within(predicted_for("UNMAP_ICM,256KiB,,execute,,us," + set, "arbel"), 10 + 64 * 0.5, 1e-6));
}

TEST_CASE("a table of costs is flat before its first point, straight between two, and keeps its last slope") {
  const auto cost_by = [](const std::string& table) {
    return predicted_for("UNMAP_ICM,256KiB,,execute,,us,firmware.UNMAP_ICM.table=" + table, "arbel");
  };
  CHECK(is_within(cost_by("100:7us+200:9us"), 7, 1e-6));
  CHECK(is_within(cost_by("1:1us+128KiB:10us+512KiB:40us"), 20, 1e-6));
  CHECK(is_within(cost_by("1:1us+16:10us+32:12us"), 16, 1e-6));
  CHECK_THROWS_AS(cost_by("8:1us+4:2us"), InputError);
}

TEST_CASE("a random tail shows in the percentiles, and follows the seed") {
  const auto nop = [](const std::string& statistic, const std::string& more = "") {
    return predicted_for("NOP,,,execute," + statistic +
                         ",us,firmware.NOP.base=2us firmware.NOP.tail=exponential:10us" + more);
  };
  CHECK(is_within(nop("mean"), 2 + 10, 0.06));
  CHECK(is_within(nop("p50"), 2 + 10 * std::log(2.0), 0.08));
  CHECK(is_within(nop("p99"), 2 + 10 * std::log(100.0), 0.15));
  CHECK(nop("mean") == nop("mean"));
  CHECK(nop("mean") != nop("mean", " workload.seed=2"));
}

// With one processor, a caller waits for the commands of all the others: in the card for those that have a
// slot.
TEST_CASE("a full command queue holds as many commands as the firmware accepts") {
  const auto phase = [](const std::string& name, int slots) {
    return predicted_for("command_queue_full,,20," + name +
                         ",,us,firmware.QUERY_MPT.base=1ms firmware.max_commands=" + std::to_string(slots));
  };
  CHECK(is_within(phase("", 8), 20 * 1000, 0.01));
  CHECK(is_within(phase("queue", 8), 7 * 1000, 0.01));
  CHECK(is_within(phase("post", 8), 12 * 1000, 0.01));
  CHECK(is_within(phase("queue", 2), 1000, 0.02));
}

TEST_CASE("one caller gives a command at a time, and many keep every firmware processor busy") {
  CHECK(is_within(predicted_for("command_rate,,1,,,Mop/s,"), 1 / predicted_for("NOP,,,,,us,"), 0.02));
  CHECK(is_within(predicted_for("command_rate,,8,,,Mop/s,firmware.NOP.base=100us firmware.processors=2"),
                  2.0 / 100, 0.01));
}

TEST_CASE("a command waits behind a slow one, unless there is a second processor") {
  const std::string row = "command_behind_slow,4KiB,,queue,,us,firmware.WRITE_MTT.base=5ms";
  CHECK(is_within(predicted_for(row), 5000, 0.01));
  CHECK(predicted_for(row + " firmware.processors=2") == 0);
}

TEST_CASE("a longer cable adds itself once to a write or send, and twice to a read") {
  const auto added = [](const std::string& experiment) {
    return predicted_for(experiment + ",4B,,,,us,link.latency=11us") -
           predicted_for(experiment + ",4B,,,,us,link.latency=1us");
  };
  CHECK(is_within(added("write_lat"), 10, 0.02));
  CHECK(is_within(added("send_lat"), 10, 0.02));
  CHECK(is_within(added("read_lat"), 20, 0.02));
}

TEST_CASE("long messages fill a slow link, in each direction") {
  const std::string slow = ",1MiB,,,,Mbit/s,link.rate=1Gbit/s link.packet_overhead=0B";
  for (const std::string experiment : {"write_bw", "send_bw", "read_bw"})
    CHECK(is_within(predicted_for(experiment + slow), 1000, 0.01));
  CHECK(is_within(predicted_for("write_bibw" + slow), 2000, 0.01));
}

TEST_CASE("the two directions share the 1064 MB/s of PCI-X, and not PCIe") {
  CHECK(predicted_for("write_bibw,1MiB,,,,MB/s,") < 1064);
  CHECK(is_within(predicted_for("write_bibw,1MiB,,,,MB/s,", "arbel"),
                  2 * predicted_for("write_bw,1MiB,,,,MB/s,", "arbel"), 0.05));
}

TEST_CASE("a command that the adapter lacks is an error that names the row") {
  CHECK_THROWS_WITH(predicted_for("MAP_ICM,,,,,us,"), "test:2: tavor has no MAP_ICM command");
}

}  // namespace
}  // namespace hcasim::test
