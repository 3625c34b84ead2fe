#pragma once

#include <nlohmann/json.hpp>

#include "base/text.hpp"
#include "tests/support/catch.hpp"
#include "tests/support/scratch.hpp"

namespace hcasim::test {

/// What a command that must succeed prints, with one blank between words wherever the lines break.
inline std::string words_printed(const Scratch& scratch, const std::string& command) {
  const Finished finished = scratch.run(command);
  INFO(command << "\n" << finished.err);
  REQUIRE(finished.status == 0);
  std::vector<std::string> words = split(join(split(finished.out, '\n'), " "), ' ');
  std::erase(words, "");
  return join(words, " ");
}

inline nlohmann::json json_printed(const Scratch& scratch, const std::string& command) {
  return nlohmann::json::parse(words_printed(scratch, command + " --json"));
}

}  // namespace hcasim::test
