// hcasim-measure: times the verbs of a real device. It needs libibverbs and nothing else of hcasim.
#include <sys/resource.h>

#include <algorithm>
#include <csignal>
#include <cstdio>

#include "bridges/measure/table.hpp"

namespace hcasim::measure {
namespace {

enum ExitCode : std::uint8_t { done = 0, bad_usage = 2, failed = 3 };

std::vector<Experiment> all_experiments() {
  std::vector<Experiment> all = call_experiments();
  std::ranges::copy(transfer_experiments(), std::back_inserter(all));
  return all;
}

std::string experiment_names() {
  std::string names;
  for (const Experiment& experiment : all_experiments()) names += " " + experiment.name;
  return names;
}

void print_help() {
  std::printf(
      "Time the verbs of a real device, into a measurement table for hcasim\n\n"
      "Usage: hcasim-measure [EXPERIMENT...] [OPTIONS]\n\nOptions:\n");
  for (const OptionText& option : option_texts)
    std::printf("  --%-20s %s\n", (std::string(option.name) + " " + option.value).c_str(), option.help);
  std::printf("\nExperiments:%s\n", experiment_names().c_str());
}

std::vector<Experiment> chosen_experiments(const Options& options) {
  const std::vector<Experiment> all = all_experiments();
  std::vector<Experiment> chosen;
  for (const std::string& name : options.experiments) {
    const auto found = std::ranges::find(all, name, &Experiment::name);
    if (found == all.end())
      throw UsageError("there is no experiment '" + name +
                       "' for a real device; there are:" + experiment_names());
    chosen.push_back(*found);
  }
  return chosen.empty() ? all : chosen;
}

std::vector<Trial> trials_of(const Experiment& experiment, const Options& options) {
  const bool has_size = experiment.sizes.front() != 0;
  std::vector<Trial> trials;
  for (const std::uint64_t size : has_size && !options.sizes.empty() ? options.sizes : experiment.sizes) {
    if (experiment.kind != Kind::rate) {
      trials.push_back({size});
      if (experiment.kind == Kind::registration && size >= huge_page_size)
        trials.push_back({size, Pages::huge});
      continue;
    }
    // Each list is tried with the first of the other.
    for (const std::uint64_t qps : options.qps)
      trials.push_back({size, Pages::small, static_cast<std::uint32_t>(qps), options.footprints.front()});
    for (std::size_t i = 1; i < options.footprints.size(); ++i)
      trials.push_back(
          {size, Pages::small, static_cast<std::uint32_t>(options.qps.front()), options.footprints[i]});
  }
  return trials;
}

void lock_as_much_as_is_allowed() {
  rlimit locked{};
  ::getrlimit(RLIMIT_MEMLOCK, &locked);
  locked.rlim_cur = locked.rlim_max;
  ::setrlimit(RLIMIT_MEMLOCK, &locked);
}

ExitCode measure(const Options& options) {
  const std::vector<Experiment> experiments = chosen_experiments(options);
  lock_as_much_as_is_allowed();
  const Device device(options);
  if (options.serve) {
    serve(device, options);
    return done;
  }
  const Testbed testbed(device, options);
  Table table(testbed, options);
  const std::unique_ptr<FarEnd> far =
      options.peer.empty() ? std::make_unique<LoopbackEnd>(device) : call_peer(options);

  ExitCode outcome = done;
  for (const Experiment& experiment : experiments) {
    for (const Trial& trial : trials_of(experiment, options)) {
      try {
        table.add(experiment, trial, experiment.run(device, *far, trial));
      } catch (const Lacking& lack) {
        std::printf("%-36s skipped: %s\n", label_of(experiment, trial).c_str(), lack.what());
      } catch (const Failure& failure) {
        std::printf("%-36s FAILED: %s\n", label_of(experiment, trial).c_str(), failure.what());
        outcome = failed;
      }
    }
  }
  if (table.empty()) throw Failure("nothing could be measured, so no table was written");
  table.save();
  return outcome;
}

}  // namespace
}  // namespace hcasim::measure

int main(int argc, char** argv) {
  using namespace hcasim::measure;
  std::setvbuf(stdout, nullptr, _IOLBF, 0);
  std::signal(SIGXFSZ, SIG_IGN);
  try {
    const Options options = parse_options(argc, argv);
    if (!options.help) return measure(options);
    print_help();
    return done;
  } catch (const std::exception& error) {
    std::fprintf(stderr, "hcasim measure: %s\n", error.what());
    return dynamic_cast<const UsageError*>(&error) != nullptr ? bad_usage : failed;
  }
}
