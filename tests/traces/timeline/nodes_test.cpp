#include <map>
#include <nlohmann/json.hpp>
#include <set>

#include "tests/support/catch.hpp"
#include "tests/support/scratch.hpp"

// Timelines of more than two nodes, and of only some of them.

namespace hcasim::test {
namespace {

using NodeNames = std::set<std::string>;

const std::string twelve_clients =
    "hcasim run --mode fmr --clients 12 --ios 24 --no-ranges --timeline t.json --timeline t.vcd --timeline "
    "t.csv ";

/// The nodes that each chain of arrows passes through.
std::set<NodeNames> arrow_routes(const Scratch& scratch) {
  const nlohmann::json events = nlohmann::json::parse(scratch.read("t.json")).at("traceEvents");
  std::map<int, std::string> names;
  for (const nlohmann::json& event : events) {
    if (event.at("name") == "process_name") names[event.at("pid")] = event.at("args").at("name");
  }
  std::map<int, NodeNames> chains;
  for (const nlohmann::json& event : events) {
    if (event.contains("tid")) REQUIRE_FALSE(names.contains(event.at("tid")));
    if (event.contains("id")) chains[event.at("id")].insert(names.at(event.at("pid")));
  }
  std::set<NodeNames> routes;
  for (const auto& [id, nodes] : chains) routes.insert(nodes);
  return routes;
}

TEST_CASE("every client's arrows lead to the server") {
  const Scratch scratch;
  REQUIRE(scratch.run(twelve_clients).status == 0);
  std::set<NodeNames> expected;
  for (int client = 0; client < 12; ++client)
    expected.insert(NodeNames{"client" + std::to_string(client), "server"});
  CHECK(arrow_routes(scratch) == expected);
}

TEST_CASE("--timeline-nodes limits all three formats") {
  const Scratch scratch;
  REQUIRE(scratch.run(twelve_clients + "--timeline-nodes server,client3").status == 0);
  CHECK(arrow_routes(scratch) == std::set<NodeNames>{NodeNames{"client3", "server"}});
  CHECK(scratch.run("grep scope.module t.vcd | cut -d' ' -f3").out == "client3\nserver\n");
  CHECK(scratch.run("grep ^io t.csv | cut -d, -f2").out == "client3\nclient3\n");
}

TEST_CASE("without the server, no arrow leaves its client") {
  const Scratch scratch;
  REQUIRE(scratch.run(twelve_clients + "--timeline-nodes client0,client1").status == 0);
  CHECK(arrow_routes(scratch) == std::set<NodeNames>{NodeNames{"client0"}, NodeNames{"client1"}});
}

TEST_CASE("a rank's arrows lead to no bystander") {
  const Scratch scratch;
  scratch.write("t.trace",
                "hcasim-trace 2\npreset mpi\npace dependent\nranks 3\n0 main read 1MiB process=0 peer=2\n"
                "0 main barrier process=1 members=1\n0 main write 1MiB process=2 peer=0\n");
  REQUIRE(
      scratch.run("hcasim run t.trace --mode reg_mr --no-ranges --timeline t.json --timeline t.csv").status ==
      0);
  CHECK(arrow_routes(scratch) == std::set<NodeNames>{NodeNames{"rank0"}});
  CHECK(scratch.run("grep ^io t.csv | cut -d, -f2,3 | sort").out == "rank0,read\nrank2,write\n");
}

TEST_CASE("an unknown node is refused before the simulation, with the names there are") {
  const auto [options, message] = GENERATE(table<std::string, std::string>({
      {"--timeline t.json --timeline-nodes client0", "this run has client, server"},
      {"--timeline t.json --timeline-nodes client0, --clients 2", "this run has client0, client1, server"},
      {"--timeline t.json --timeline-nodes client99 --clients 99",
       "client2, ..., client97, client98, server"},
      {"--timeline-nodes server", "it needs --timeline"},
  }));
  const Scratch scratch;
  const Finished run = scratch.run("timeout 60 hcasim run --mode fmr --ios 1e10 " + options);
  CHECK(run.status == 2);
  CHECK_THAT(run.err, ContainsSubstring("--timeline-nodes: ") && ContainsSubstring(message));
  CHECK_FALSE(scratch.exists("t.json"));
}

}  // namespace
}  // namespace hcasim::test
