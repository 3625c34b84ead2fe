// What is past a limit is refused before anything is simulated.

#include <fmt/format.h>

#include "tests/support/catch.hpp"
#include "tests/support/scratch.hpp"

namespace hcasim::test {
namespace {

/// `pattern` for each number from 1 to `count`, with the number in place of its "{}".
std::string numbered(std::string_view pattern, int count) {
  std::string text;
  for (int i = 1; i <= count; ++i) text += fmt::format(fmt::runtime(pattern), i);
  return text;
}

void check_refused(const Scratch& scratch, const std::string& arguments, const std::string& cause) {
  const Finished finished = scratch.run("hcasim " + arguments);
  INFO(arguments.substr(0, 200));
  CHECK(finished.status == 2);
  CHECK(finished.out.empty());
  CHECK_THAT(finished.err, ContainsSubstring(cause));
}

TEST_CASE("an option past its limit is refused, and the limit is named") {
  const Scratch scratch;
  const std::vector<std::pair<std::string, std::string>> cases{
      {"compare --jobs 513", "--jobs: found '513', expected a number from 1 to 512"},
      {"compare --jobs 0", "from 1 to 512"},
      {"compare --robustness 10001", "from 1 to 10000"},
      {"compare --ios=-1", "not negative"},
      {"compare --ios 1e11", "from 1 to 10000000000"},
      {"compare --seed 1e30", "at most 2^53"},
      {"compare --set bind.execute=2e8cy", "at most 100000000cy"},
      {"compare --modes fmr" + numbered(",fmr:workload.seed={}", 256), "at most 256 modes"},
      {"compare --config tavor" + numbered(",{}.toml", 64), "at most 64 configs"},
      {"sweep --out s" + numbered(" --vary seed={}", 9), "at most 8 parameters"},
      {"sweep --out s --vary depth=1 --slurm --slurm-tasks 100001", "from 1 to 100000"},
      {"sweep --out s --vary depth=1 --shard 1/100001", "from 1 to 100000"},
      {"bench --size 257MiB", "from 1B to 256MiB"},
      {"bench --depth 1025", "at most 1024"},
      // A command has seven rows, and 7 x 143 x 100 is 100,100.
      {"bench SYNC_TPT --size 1MiB" + numbered(",{}B", 142) + " --depth 0" + numbered(",{}", 99),
       "at most 100,000 rows"},
  };
  for (const auto& [arguments, cause] : cases) check_refused(scratch, arguments, cause);
  CHECK_FALSE(scratch.exists("s"));
}

TEST_CASE("a file past its limit is refused, and the limit is named") {
  const Scratch scratch;
  scratch.run("truncate -s 17M large");
  for (const std::string command : {"list params --config", "check", "script"})
    check_refused(scratch, command + " ./large", "larger than the limit of 16 MiB");

  const auto check_file = [&](const std::string& command, const std::string& text, const std::string& cause) {
    scratch.write("f", text);
    check_refused(scratch, command + " ./f", cause);
  };
  check_file("compare --config", "\n" + numbered("a.", 100'000) + "a = 1",
             "f:2: a line may have at most 2000 dots");
  check_file("compare --config", "extends = [" + numbered("'tavor',", 300) + "]",
             "f:1: a config may extend at most 256 files");
  check_file("compare --config", "extends = ''", "f:1: unknown config ''");
  check_file("check", "experiment,value,unit\n" + numbered("NOP,1,us\n", 100'001),
             "f:100002: a table may have at most 100,000 rows");
  check_file("script", numbered("repeat 1\n", 9), "f:9: repeats may nest at most 8 deep");
  check_file("script", numbered("set workload.seed={}\n", 1001),
             "f:1001: a script may have at most 1000 set lines");
  check_file("script", "sync " + std::string(1000, 'x'), "f:1: a statement may have at most 1000 characters");
  check_file("script", "wait 61s", "to 60s");
  check_file("script", "repeat 65\nb = buffer 1GiB\nend",
             "f:2: a script may allocate, register and map at most 64 GiB");
  check_file("script", "repeat 49\np = pool 4096\nend", "f:2: a script may make at most 200000 pooled FMRs");
}

}  // namespace
}  // namespace hcasim::test
