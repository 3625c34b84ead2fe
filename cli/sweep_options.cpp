#include "cli/sweep_options.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "cli/study_options.hpp"
#include "studies/sweep/runner.hpp"

namespace hcasim {
namespace {

constexpr std::uint32_t default_slurm_tasks = 32;

/// The options that say what is studied. The rest say only where and how the work is done.
void declare_sweep_subject(OptionSet& options) {
  options.repeatable("vary", "KEY=VALUES",
                     "A parameter and its values: a list (1,4,16) or a range (4KiB..1MiB*2, 0us..20us+5us, "
                     "1..8); repeatable");
  declare_modes_option(options);
  options.value("require", "TERMS", "Your own terms for the best safe mode, as in 'linger_us_max<1ms'");
  declare_workload_options(options, true);
}

}  // namespace

void declare_sweep_options(OptionSet& options) {
  options.value("out,o", "DIR", "The folder for results.csv and report.html; the same command resumes in it");
  declare_sweep_subject(options);
  options.flag("json", "Print JSON");
  declare_jobs_option(options);
  options.flag("restart", "Discard the sweep that the folder holds");
  options.flag("reopen", "Write the results of the sweep in --out again, whichever release made it");
  options.value("shard", "I/N", "Run only part I of N; the last part to end writes the results");
  options.flag("slurm", "Run as a Slurm job array over a shared folder, and wait for it");
  options.value("slurm-tasks", "N",
                fmt::format("Tasks in the array (default: {}), each with --jobs cores (default: 1)",
                            default_slurm_tasks));
  options.repeatable("sbatch", "OPTION", "Pass an option to sbatch, as in --sbatch=--time=30; repeatable");
}

std::vector<std::string> sweep_words(const Arguments& arguments, const std::string& folder) {
  std::vector<std::string> words{"sweep"};
  for (const std::string& operand : arguments.operands())
    words.push_back(operand.starts_with('-') && operand != "-" ? "./" + operand : operand);
  const auto add = [&](const std::string& option, const std::string& value) {
    if (value.starts_with('-')) {
      words.push_back(fmt::format("--{}={}", option, value));
    } else {
      words.insert(words.end(), {"--" + option, value});
    }
  };
  OptionSet subject;
  declare_sweep_subject(subject);
  for (const OptionSpec& spec : subject.specs()) {
    if (spec.value_name.empty() && arguments.has(spec.name)) words.push_back("--" + spec.name);
    for (const std::string& value : arguments.values(spec.name)) add(spec.name, value);
  }
  add("out", folder);
  return words;
}

SweepOpening sweep_opening_from(const Arguments& arguments) {
  if (!arguments.has("reopen")) return arguments.has("restart") ? SweepOpening::restart : SweepOpening::join;
  for (const std::string option : {"restart", "shard", "slurm"}) {
    if (arguments.has(option))
      throw InputError({"--reopen"}, "it simulates nothing, so it does not go with --" + option);
  }
  return SweepOpening::reopen;
}

std::string sweep_folder_from(const Arguments& arguments) {
  const std::optional<std::string> folder = arguments.value("out");
  if (!folder || !(arguments.has("vary") || arguments.has("reopen")))
    throw InputError({}, fmt::format("sweep needs {}; see 'hcasim sweep --help'",
                                     folder ? "--vary KEY=VALUES" : "--out DIR"));
  for (const std::string option : {"slurm", "restart"}) {
    if (arguments.has("shard") && arguments.has(option))
      throw InputError({"--shard"},
                       fmt::format("it does not go with --{}, which acts on the whole sweep", option));
  }
  for (const std::string option : {"slurm-tasks", "sbatch"}) {
    if (arguments.has(option) && !arguments.has("slurm"))
      throw InputError({"--" + option}, "it needs --slurm");
  }
  return *folder;
}

void check_no_sweep_subject(const Arguments& arguments) {
  OptionSet subject;
  declare_sweep_subject(subject);
  std::string stray = arguments.operands().empty() ? "" : "a workload";
  for (const OptionSpec& spec : subject.specs()) {
    if (spec.name != "require" && arguments.has(spec.name)) stray = "--" + spec.name;
  }
  if (!stray.empty()) {
    throw InputError(
        {"--reopen"},
        fmt::format("without --vary it takes the sweep as it is stored, so leave out {}", stray));
  }
}

SlurmRequest slurm_request_from(const Arguments& arguments, const SweepPlan& plan,
                                const std::string& folder) {
  check_inputs_for_slurm(plan);
  const std::uint32_t tasks = arguments.count("slurm-tasks", max_sweep_shards).value_or(default_slurm_tasks);
  return {sweep_words(arguments, folder), std::min<std::size_t>(tasks, plan.runs()),
          arguments.has("jobs") ? jobs_from(arguments) : 1, arguments.values("sbatch")};
}

}  // namespace hcasim
