#pragma once

#include <optional>
#include <string>
#include <vector>

#include "testbench/runner/job.hpp"
#include "testbench/script/language/script.hpp"
#include "testbench/script/transcript.hpp"

namespace hcasim::script {

struct ScriptOptions {
  /// These win over the script's own `config` and `set`.
  std::optional<std::string> config;
  std::vector<Override> overrides;
  /// Called in the simulation's own process.
  std::function<std::unique_ptr<Recorder>()> make_recorder;
};

/// The script and its config files. Throws InputError.
std::vector<std::string> input_files(const Script& script, const ScriptOptions& options);

/// Checks the parameters, and then runs the script in a child process. Throws InputError. A deadlock ends the
/// transcript, which says so.
Transcript run_script(const Script& script, const ScriptOptions& options = {});

}  // namespace hcasim::script
