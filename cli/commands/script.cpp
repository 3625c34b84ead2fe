#include "cli/command.hpp"
#include "cli/console.hpp"
#include "cli/output_options.hpp"
#include "cli/study_options.hpp"
#include "cli/timeline_options.hpp"
#include "report/script_text.hpp"
#include "testbench/script/interpreter.hpp"
#include "testbench/script/language/parser.hpp"

namespace hcasim {
namespace {

void declare_script(OptionSet& options) {
  options.operands(1);
  declare_config_options(options);
  options.flag("json", "Print JSON");
  declare_timeline_options(options);
}

ExitStatus run_script_file(const Arguments& arguments) {
  const script::Script script = script::read_script(arguments.required_operand("a script file"));
  const script::ScriptOptions options{
      .config = arguments.value("config"),
      .overrides = overrides_from(arguments),
      .make_recorder = timeline_recorder_for(timeline_request_from(arguments), {"client", "server"})};
  check_outputs(arguments, {"timeline"}, script::input_files(script, options));
  const script::Transcript transcript = script::run_script(script, options);
  print_output(arguments.has("json") ? script::transcript_json(transcript) : script_text(transcript));
  if (transcript.simulation_failed) throw SimulationError(transcript.stopped);
  return transcript.passed() ? ExitStatus::done : ExitStatus::check_failed;
}

}  // namespace

Subcommand script_command() {
  return {"script",
          5,
          "FILE [OPTIONS]",
          "Run a scenario written in verbs, and check its expectations",
          "hcasim script examples/incidents/1-key-reset-faulty.hca",
          declare_script,
          run_script_file};
}

}  // namespace hcasim
