#include "base/text.hpp"
#include "base/text_file.hpp"
#include "tests/support/catch.hpp"
#include "tests/support/paths.hpp"
#include "tests/support/scratch.hpp"

namespace hcasim::test {
namespace {

/// Every line of the page's `sh` blocks.
std::vector<std::string> commands_shown_in(const std::string& page) {
  std::vector<std::string> commands;
  bool in_block = false;
  for (const std::string& line : split(read_text_file(source_path(page)), '\n')) {
    if (line.starts_with("```")) {
      in_block = line == "```sh";
    } else if (in_block) {
      commands.push_back(line);
    }
  }
  return commands;
}

}  // namespace

// The pages' `console` blocks are run by the test of the generated docs.
TEST_CASE("the commands that the README and the tutorial show all succeed", "[long]") {
  const std::string page = GENERATE("README.md", "docs/tutorial.md");
  const Scratch scratch;
  scratch.run("for folder in traces examples configs; do ln -s \"$SOURCE/$folder\" .; done");
  const std::vector<std::string> commands = commands_shown_in(page);
  REQUIRE_FALSE(commands.empty());
  for (const std::string& command : commands) {
    const Finished finished = scratch.run(command);
    INFO(command << "\n" << finished.err);
    CHECK(finished.status == 0);
    if (command.starts_with("hcasim")) CHECK_FALSE(finished.out.empty());
  }
}

TEST_CASE("examples/questions.sh measures the answer that its page shows", "[long]") {
  // One question of the twelve, since each takes some dozens of simulations.
  const Finished finished =
      Scratch().run(R"sh(mkdir examples docs && cp "$SOURCE/examples/questions.sh" examples &&
    sed '/^reg_direct  /d' "$SOURCE/docs/questions.md" >docs/questions.md && ! cmp -s docs/questions.md "$SOURCE/docs/questions.md" &&
    HCASIM=hcasim examples/questions.sh --update 3 && diff docs/questions.md "$SOURCE/docs/questions.md")sh");
  INFO(finished.out << finished.err);
  CHECK(finished.status == 0);
}

TEST_CASE("the generated docs are what scripts/update-docs writes today", "[long]") {
  const Scratch scratch;
  REQUIRE(scratch.run("HCASIM=hcasim \"$SOURCE/scripts/update-docs\" .").status == 0);
  CHECK(scratch.run("for page in README.md docs/*; do diff \"$SOURCE/$page\" \"$page\"; done").out.empty());
}

TEST_CASE("every link between the docs leads to a file") {
  const Finished broken = Scratch().run(R"sh(cd "$SOURCE" && for page in README.md docs/*.md; do
    grep -oE '\]\([^):#]+' "$page" | cut -c3- | grep -vx https | while read -r target; do
      test -e "$(dirname "$page")/$target" || echo "$page: $target"
    done
  done)sh");
  INFO(broken.out);
  CHECK(broken.out.empty());
}

TEST_CASE("every subcommand has help with an example") {
  const Scratch scratch;
  for (const std::string name : {"compare", "run", "sweep", "inspect", "convert", "script", "bench", "check",
                                 "calibrate", "diff", "record", "exec", "vm", "measure", "list"}) {
    CHECK_THAT(scratch.run("hcasim " + name + " --help").out,
               ContainsSubstring("Example:\n  hcasim " + name));
  }
}

}  // namespace hcasim::test
