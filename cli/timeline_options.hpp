#pragma once

#include <functional>
#include <memory>

#include "cli/options.hpp"
#include "testbench/runner/job.hpp"
#include "traces/timeline/timeline.hpp"

namespace hcasim {

/// `--timeline` and `--timeline-window`.
void declare_timeline_options(OptionSet& options);

/// Without paths if no timeline was asked for. Throws InputError for anything that can be known to be wrong
/// before the simulation.
TimelineRequest timeline_request_from(const Arguments& arguments);

/// The same for a command whose operand is a workload or a script, as something to call in the simulation's
/// process. Empty if no timeline was asked for.
std::function<std::unique_ptr<Recorder>()> timeline_recorder_from(const Arguments& arguments);

}  // namespace hcasim
