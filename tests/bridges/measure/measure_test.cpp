#ifdef HCASIM_WITH_EXEC

#include <nlohmann/json.hpp>

#include "tests/bridges/tools.hpp"
#include "tests/support/scratch.hpp"

namespace hcasim::test {
namespace {

/// `hcasim` itself may be built with sanitizers, which allow no preloaded library.
std::string measure_program() { return "'" + build_path("lib/hcasim/hcasim-measure") + "'"; }

std::string succeed(const Scratch& scratch, const std::string& command) {
  const Finished run = scratch.run(command);
  INFO(command << "\n" << run.out << run.err);
  REQUIRE(run.status == 0);
  return run.out;
}

/// In microseconds, as it stands in a config.
double cost_in(const Scratch& scratch, const std::string& config, const std::string& command) {
  const std::string row = succeed(
      scratch, fmt::format("hcasim list params --config {} | awk '$1 == \"firmware.{}.base\" {{ print $2 }}'",
                           config, command));
  REQUIRE_THAT(row, ContainsSubstring("us"));
  return std::stod(row);
}

}  // namespace

TEST_CASE("measure and calibrate recover a change of the firmware through Linux's driver", "[long]") {
  const Scratch scratch;
  const double install = cost_in(scratch, "tavor", "SW2HW_MPT");
  const double remove = cost_in(scratch, "tavor", "HW2SW_MPT");
  const std::string registration = "hcasim measure reg_mr dereg_mr --size 4KiB,256KiB,2MiB --device mthca0";

  succeed(
      scratch,
      fmt::format("{} --nodes 1 -- sh -ec '{} --csv before.csv; hcasim measure write_lat send_lat read_lat "
                  "write_bw send_bw read_rate --size 4KiB --qps 4 --footprint 1MiB --csv data.csv'",
                  cached_vm(), registration));
  // The data path is the same hardware under either driver, so the model needs no fitting for it.
  CHECK_THAT(succeed(scratch, "hcasim check data.csv --tolerance 5%"), ContainsSubstring("6 of 6 rows"));
  succeed(scratch,
          "hcasim calibrate before.csv --set driver.mtt_writes=direct -o host.toml "
          "--fit host.syscall,os.register_call=0us:20us,os.pin_page,os.unpin_page");

  scratch.write("second.sh", registration + R"( --csv after.csv
ip link add soft0 type dummy
ip address add 192.168.9.1/24 dev soft0
ip link set soft0 up
modprobe rdma_rxe
rdma link add rxe0 type rxe netdev soft0
hcasim measure reg_mr mw_bind send_lat read_bw --size 4KiB --device rxe0 --csv soft.csv
hcasim measure reg_mr mw_alloc --size 4KiB,2MiB --device mthca0
prlimit --memlock=65536:65536 setpriv --bounding-set=-ipc_lock hcasim measure reg_mr --size 4KiB,1MiB --device mthca0
)");
  const std::string printed =
      succeed(scratch, fmt::format("{} --nodes 1 --set firmware.SW2HW_MPT.base={}us --set "
                                   "firmware.HW2SW_MPT.base={}us -- sh -e second.sh",
                                   cached_vm(), install + 10, remove - 8));
  succeed(scratch,
          "hcasim calibrate after.csv --config host.toml -o card.toml "
          "--fit firmware.SW2HW_MPT.base,firmware.HW2SW_MPT.base");
  CHECK(cost_in(scratch, "card.toml", "SW2HW_MPT") - install == Approx(10).epsilon(0.1));
  CHECK(remove - cost_in(scratch, "card.toml", "HW2SW_MPT") == Approx(8).epsilon(0.1));

  // Soft-RoCE is a provider that is not ours, and has windows.
  CHECK_THAT(scratch.read("soft.csv"), ContainsSubstring("mw_bind,4KiB") &&
                                           ContainsSubstring("read_bw,4KiB,64") &&
                                           ContainsSubstring("measured on rxe0"));
  for (const char* reason :
       {"has no memory windows", "vm.nr_hugepages", "may lock only 64KiB here (ulimit -l)"})
    CHECK_THAT(printed, ContainsSubstring(reason));
}

TEST_CASE("measure runs against a second measure, and check reads its table") {
  const Scratch scratch;
  succeed(scratch, fmt::format(R"({0} -- sh -c "{1} --serve --device mthca1 --tcp-port {2} &
{1} mw_bind create_qp send_lat read_lat_event write_bw --size 256KiB --device mthca0 --peer localhost --tcp-port {2} --csv lab.csv && wait \$!")",
                               guarded_exec, measure_program(), free_tcp_port()));
  const std::string table = scratch.read("lab.csv");
  CHECK_THAT(table, ContainsSubstring("part 23108); firmware 3.5.0; Linux") &&
                        ContainsSubstring("against localhost"));
  CHECK_THAT(table, !ContainsSubstring("bench.loopback"));
  // Under exec these are wall times, so only their form is of use.
  const Finished check = scratch.run("hcasim check lab.csv --json");
  CHECK(check.err.empty());
  CHECK(nlohmann::json::parse(check.out).at("rows").size() == 5);
}

TEST_CASE("measure refuses bad input with its cause, and keeps an older table") {
  const auto [words, cause] = GENERATE(table<std::string, std::string>({
      {"--csv lab.csv", "choose one of mthca0, mthca1"},
      {"--csv lab.csv --device mlx5_0", "there is no 'mlx5_0'"},
      {"--csv lab.csv --device mthca0 --port 3", "no port 3"},
      {"--csv lab.csv --device mthca0 --size 4kB", "--size: found '4kB'"},
      {"--csv lab.csv --device mthca0 SYNC_TPT", "no experiment 'SYNC_TPT'"},
      {"--csv no/lab.csv --device mthca0", "no/lab.csv: cannot write"},
      {"--csv lab.csv --device mthca0 --port 2 write_lat", "nothing could be measured"},
  }));
  const Scratch scratch;
  scratch.write("lab.csv", "older");
  const Finished run = scratch.run(fmt::format("{} -- {} {}", guarded_exec, measure_program(), words));
  CHECK(run.status != 0);
  CHECK_THAT(run.err, ContainsSubstring(cause));
  CHECK(scratch.read("lab.csv") == "older");
}

}  // namespace hcasim::test

#endif
