#include "tests/cli/printed.hpp"

// Many clients and a server of its own, as a user asks for them.

namespace hcasim::test {
namespace {

const std::string slow_server = "extends = \"tavor\"\n[link]\nrate = \"800Mbit/s\"\n";

/// 40 reads of 32 KiB, by two processes in turn.
std::string two_process_trace() {
  std::string text = "hcasim-trace 1\npreset nfs\npace max\n";
  for (int i = 0; i < 40; ++i)
    text += "0 s" + std::to_string(i % 2) + " read 32KiB process=" + std::to_string(i % 2) + "\n";
  return text;
}

TEST_CASE("a mistake in the cluster's options is blamed on its option") {
  const auto [options, message] = GENERATE(table<std::string, std::string>({
      {"--clients 4096", "--clients: "},
      {"--clients 0", "--clients: "},
      {"absent.trace --clients 1e6", "--clients: "},
      {"--server-config arbol", "--server-config: "},
      {"--server-config absent.toml", "--server-config: "},
      {"--server-set none", "--server-set: "},
      {"--server-set host.cores=4 --server-set link.rate=fast", "--server-set: "},
      {"--server-set server.config=arbel", "--server-set: "},
      {"--server-set workload.depth=4", "--server-set: "},
      {"--spread process", "--spread: this option is for recorded traces"},
      {"t.trace --spread thread", "--spread: "},
      {"t.trace --ranks-per-node 2", "--ranks-per-node: "},
      {"t.trace --clients 2 --warmup 80", "--warmup: "},
  }));
  const Scratch scratch;
  scratch.write("t.trace", two_process_trace());
  for (const std::string command :
       {"hcasim compare ", "hcasim run --mode fmr ", "hcasim sweep --vary seed=1,2 --out out "}) {
    const Finished run = scratch.run(command + options);
    INFO(command << options);
    CHECK(run.status == 2);
    CHECK_THAT(run.err, ContainsSubstring(message));
  }
}

TEST_CASE("every --server-set holds, and the heading names the clients and the server") {
  const Scratch scratch;
  const std::string command =
      "hcasim compare --modes fmr_pool --ios 300 --depth 4 --clients 3 --no-ranges --server-config arbel "
      "--server-set link.rate=800Mbit/s --server-set server.mode=reg_phys_mr";
  const nlohmann::json result = json_printed(scratch, command).at("results").at(0);
  CHECK(result.at("throughput_mb_s").get<double>() <= 100);
  CHECK(result.at("nodes").at(3).at("commands").at("SW2HW_MPT").at("count") == 300);
  CHECK_THAT(words_printed(scratch, command),
             ContainsSubstring("3 clients, 4 in flight on each, server on arbel, server mode reg_phys_mr") &&
                 ContainsSubstring("MB/s fairness") && ContainsSubstring("mode footprint CPU us/IO") &&
                 ContainsSubstring("The switch is assumed"));
}

TEST_CASE("a comparison of a plain pair has no tables of the server, and a run has") {
  const Scratch scratch;
  CHECK_THAT(words_printed(scratch, "hcasim compare --modes fmr_pool --ios 50"),
             !ContainsSubstring("footprint") && !ContainsSubstring("fairness"));
  CHECK_THAT(words_printed(scratch, "hcasim run --mode fmr_pool --ios 50"),
             ContainsSubstring("The server clients' mode footprint"));
}

TEST_CASE("where the server is the limit, its work is the reason") {
  const std::string command =
      "hcasim run --mode fmr_pool --clients 2 --ios 600 --server-mode reg_phys_mr --no-ranges";
  CHECK_THAT(json_printed(Scratch(), command).at("results").at(0).at("why").get<std::string>(),
             ContainsSubstring("the server's firmware") &&
                 ContainsSubstring("HW2SW_MPT, 1 SW2HW_MPT, 1 WRITE_MTT on the server"));
}

TEST_CASE("a run lists a few nodes, and sums up many") {
  const Scratch scratch;
  const std::string run = "hcasim run --mode all_physical --depth 1 --ios 60 --report r.html --clients ";
  CHECK_THAT(words_printed(scratch, run + "3"),
             ContainsSubstring("client2 20 ") && ContainsSubstring("server 60 "));
  const std::string text = words_printed(scratch, run + "20");
  for (const std::string& shown : {text, scratch.read("r.html")}) {
    CHECK_THAT(shown, ContainsSubstring("(slowest)") && ContainsSubstring("(fastest)") &&
                          ContainsSubstring("all 21 nodes") && ContainsSubstring("Fairness is "));
  }
}

TEST_CASE("--ios and --warmup are the totals of all clients of a trace") {
  const auto [options, ios] = GENERATE(table<std::string, int>({
      {"", 120},
      {"--ios 31", 31},
      {"--ios 100", 100},
      {"--ios 1000", 120},
      {"--ios 50 --warmup 61", 50},
      {"--warmup 60", 60},
      {"--spread process", 40},
      {"--spread device --ios 10 --warmup 5", 10},
  }));
  const Scratch scratch;
  scratch.write("t.trace", two_process_trace());
  INFO(options);
  CHECK(json_printed(scratch, "hcasim run t.trace --mode fmr_pool --clients 3 " +
                                  options)["results"][0]["ios"] == ios);
}

TEST_CASE("a client that the trace leaves idle is named in the notes") {
  const Scratch scratch;
  scratch.write("t.trace", two_process_trace());
  CHECK_THAT(words_printed(scratch, "hcasim run t.trace --mode fmr_pool --clients 3 --spread process"),
             ContainsSubstring("no measured I/O fell to 1 of the 3 clients"));
}

TEST_CASE("no output replaces the server's config, however it is named") {
  const std::string options = GENERATE("--server-config s.toml", "--set server.config=s.toml", "w.toml",
                                       "--modes fmr:server.config=s.toml", "--server-config child.toml");
  const Scratch scratch;
  scratch.write("s.toml", slow_server);
  scratch.write("child.toml", "extends = \"s.toml\"\n");
  scratch.write("w.toml", "extends = \"nfs\"\n[server]\nconfig = \"s.toml\"\n");
  CHECK_THAT(scratch.run("hcasim compare --ios 10 --report s.toml " + options).err,
             ContainsSubstring("is an input too"));
  CHECK(scratch.read("s.toml") == slow_server);
}

TEST_CASE("the server's config may come through a pipe, but not to Slurm's tasks") {
  const Scratch scratch;
  scratch.write("s.toml", slow_server);
  const std::string piped =
      "cat s.toml | hcasim sweep --modes fmr --ios 50 --vary seed=1,2 --server-config /dev/stdin";
  for (const nlohmann::json& point :
       json_printed(scratch, piped + " --out here").value("points", nlohmann::json()))
    CHECK(point.at("results").at(0).at("throughput_mb_s").get<double>() <= 100);
  CHECK_THAT(scratch.run(piped + " --out there --slurm").err, ContainsSubstring("cannot read a pipe"));
}

TEST_CASE("a sweep does not resume once a server's config has changed") {
  const std::string options =
      GENERATE("--vary seed=1,2 --server-config ../s.toml", "--vary server.config=arbel,../s.toml");
  const Scratch scratch;
  scratch.write("s.toml", slow_server);
  const std::string sweep = "mkdir -p in && cd in && hcasim sweep --modes fmr --ios 20 --out out " + options;
  REQUIRE(scratch.run(sweep).status == 0);
  REQUIRE(scratch.run(sweep).status == 0);
  scratch.write("s.toml", "extends = \"tavor\"\n[link]\nrate = \"900Mbit/s\"\n");
  CHECK_THAT(scratch.run(sweep).err, ContainsSubstring("link.rate on the server's ../s.toml was"));
  CHECK(scratch.run("rm s.toml; hcasim sweep --reopen --out in/out").status == 0);
}

TEST_CASE("a sweep has columns for fairness and the server") {
  const Scratch scratch;
  words_printed(scratch,
                "hcasim sweep --modes fmr_pool --ios 40 --vary clients=1,2 --vary "
                "server.mode=once,reg_phys_mr --out out");
  const std::vector<std::string> lines = split(scratch.read("out/results.csv"), '\n');
  const std::vector<std::string> header = split(lines.at(0), ',');
  const auto cell = [&](std::size_t row, const std::string& column) {
    return split(lines.at(row), ',')
        .at(static_cast<std::size_t>(std::find(header.begin(), header.end(), column) - header.begin()));
  };
  CHECK(cell(1, "fairness.jain_index").empty());
  CHECK(std::stod(cell(3, "fairness.jain_index")) > 0.5);
  CHECK(cell(3, "server.commands.SW2HW_MPT.count") == "0");
  CHECK(cell(4, "server.commands.SW2HW_MPT.count") == "40");
  CHECK(std::stod(cell(3, "server.footprint_bytes")) == 2 * std::stod(cell(1, "server.footprint_bytes")));
}

}  // namespace
}  // namespace hcasim::test
