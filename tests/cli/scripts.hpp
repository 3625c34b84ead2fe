#pragma once

#include <fmt/core.h>

#include "tests/support/catch.hpp"
#include "tests/support/scratch.hpp"

namespace hcasim::test {

inline Finished run_scenario(const std::string& text, const std::string& options = "") {
  const Scratch scratch;
  scratch.write("s.hca", text);
  return scratch.run("hcasim script s.hca " + options);
}

inline Finished run_example(const std::string& name, const std::string& options = "") {
  return Scratch().run(fmt::format("hcasim script \"$SOURCE/examples/{}.hca\" {}", name, options));
}

inline void check_passes(const Finished& run) {
  INFO(run.out << run.err);
  CHECK(run.status == 0);
  CHECK(run.out.find("\nPassed: ") != std::string::npos);
  CHECK(run.out.find("\nPassed: 0 ") == std::string::npos);
}

inline void check_says(const Finished& run, int status, const std::string& text) {
  INFO(run.out << run.err << "should say: " << text);
  CHECK(run.status == status);
  CHECK((run.out + run.err).find(text) != std::string::npos);
}

}  // namespace hcasim::test
