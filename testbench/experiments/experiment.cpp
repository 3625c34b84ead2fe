#include "testbench/experiments/experiment.hpp"

#include <fmt/core.h>

#include "base/params/reader.hpp"
#include "base/text.hpp"
#include "firmware_cmds/command.hpp"
#include "firmware_cmds/profile.hpp"
#include "testbench/experiments/families.hpp"
#include "testbench/runner/job.hpp"

namespace hcasim {

std::size_t CommandSet::place_of(std::string_view command) {
  const std::span<const FirmwareCommand> known = firmware_commands();
  for (std::size_t place = 0; place < known.size(); ++place) {
    if (name_of(known[place].opcode) == command) return place;
  }
  broken_invariant(fmt::format("the firmware has no command {}", command));
}

std::span<const Experiment> all_experiments() {
  static const std::vector<Experiment> experiments = [] {
    std::vector<Experiment> all;
    for (const auto family :
         {command_experiments, concurrency_experiments, verb_experiments, latency_experiments,
          bandwidth_experiments, rate_experiments, dma_experiments, mpi_experiments, workload_experiments}) {
      const std::vector<Experiment> members = family();
      all.insert(all.end(), members.begin(), members.end());
    }
    return all;
  }();
  return experiments;
}

const Experiment& find_experiment(std::string_view name, const Location& where) {
  for (const Experiment& experiment : all_experiments()) {
    if (equal_ignoring_case(experiment.name, name)) return experiment;
  }
  std::vector<std::string> names;
  for (const Experiment& experiment : all_experiments()) names.emplace_back(experiment.name);
  throw InputError(where, unknown_name("experiment", name, names, "'hcasim list experiments'"));
}

std::optional<std::string> why_adapter_cannot_run(const Experiment& experiment, const Config& config) {
  const CardProfile card = read_params(config, read_card_profile);
  for (const FirmwareCommand& command : firmware_commands()) {
    if (name_of(command.opcode) == experiment.name && !command.exists_on(card.traits))
      return fmt::format("{} has no {} command", config.text("adapter.chip"), experiment.name);
  }
  if (experiment.name.starts_with("fmr_") && card.limits.lacks_fmrs)
    return why_card_lacks_mode(config, "fmr");
  if (experiment.name.starts_with("fmr_") && !card.traits.has_icm() && card.ddr_hidden)
    return "FMRs need tables that the CPU can see, and adapter.ddr_hidden is set";
  return std::nullopt;
}

}  // namespace hcasim
