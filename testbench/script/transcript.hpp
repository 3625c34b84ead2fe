#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "testbench/results/result.hpp"

namespace hcasim::script {

/// The client's firmware commands of one name that returned during a step.
struct StepCommands {
  std::string name;
  std::uint64_t count = 0;
  double total_us = 0;
};

struct StepRecord {
  std::uint64_t line = 0;
  std::string text;
  /// Which pass of the outermost `repeat`, from 1, and of how many; 0 outside of one.
  std::uint64_t pass = 0;
  std::uint64_t passes = 0;
  double at_us = 0;
  double elapsed_us = 0;
  /// How an action ended; empty for an expectation or a mark.
  std::string status;
  bool expectation = false;
  /// An expectation that does not hold, or an action that failed with no `expect status` after it.
  bool failed = false;
  /// What an action made, or what an expectation found.
  std::string detail;
  std::vector<StepCommands> commands;
  std::uint64_t violations = 0;
  std::uint64_t wrong_page_accesses = 0;
};

/// What happened when a script ran.
struct Transcript {
  std::string file;
  std::string config;
  std::vector<std::string> set;
  bool user_space = false;
  bool what_if = false;
  std::vector<StepRecord> steps;
  double elapsed_us = 0;
  Safety safety;
  /// Why the script did not reach its end; empty if it did.
  std::string stopped;
  /// It stopped because the simulation could not go on, not because a step had failed.
  bool simulation_failed = false;

  std::size_t expectations() const;
  std::size_t failures() const;
  bool passed() const { return failures() == 0 && stopped.empty(); }
};

/// What `--json` prints, and how a transcript leaves its simulation's process.
std::string transcript_json(const Transcript& transcript);
Transcript parse_transcript(const std::string& json);

}  // namespace hcasim::script
