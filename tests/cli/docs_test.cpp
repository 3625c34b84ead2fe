#include "base/text.hpp"
#include "base/text_file.hpp"
#include "tests/support/catch.hpp"
#include "tests/support/paths.hpp"
#include "tests/support/scratch.hpp"

namespace hcasim::test {

TEST_CASE("the commands that the README and the tutorial show all succeed") {
  const std::string page = GENERATE("README.md", "docs/tutorial.md");
  const Scratch scratch;
  scratch.run("for folder in traces examples configs; do ln -s \"$SOURCE/$folder\" .; done");
  int commands = 0;
  for (const std::string& line : split(read_text_file(source_path(page)), '\n')) {
    if (!line.starts_with("hcasim ") || line.ends_with('.') || line.size() > 125) continue;
    const Finished finished = scratch.run(line);
    INFO(line << "\n" << finished.err);
    CHECK(finished.status == 0);
    ++commands;
  }
  CHECK(commands >= 4);
}

TEST_CASE("the generated docs are what scripts/update-docs writes today") {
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
                                 "calibrate", "record", "exec", "list"}) {
    CHECK_THAT(scratch.run("hcasim " + name + " --help").out,
               ContainsSubstring("Example:\n  hcasim " + name));
  }
}

}  // namespace hcasim::test
