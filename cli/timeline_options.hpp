#pragma once

#include <functional>
#include <memory>

#include "cli/options.hpp"
#include "testbench/job.hpp"

namespace hcasim {

/// `--timeline` and `--timeline-window`.
void declare_timeline_options(OptionSet& options);

/// What to call in the simulation's process; empty if no timeline was asked for. Throws InputError for
/// anything that can be known to be wrong before the simulation.
std::function<std::unique_ptr<Recorder>()> timeline_recorder_from(const Arguments& arguments);

}  // namespace hcasim
