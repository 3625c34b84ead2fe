#pragma once

#include <functional>
#include <memory>

#include "cli/options.hpp"
#include "testbench/runner/job.hpp"
#include "traces/timeline/timeline.hpp"

namespace hcasim {

/// `--timeline`, `--timeline-window` and `--timeline-nodes`.
void declare_timeline_options(OptionSet& options);

/// Without paths if no timeline was asked for. Throws InputError for anything that can be known to be wrong
/// before the simulation.
TimelineRequest timeline_request_from(const Arguments& arguments);

/// Something to call in the simulation's process, whose nodes have these names. Empty if no timeline was
/// asked for. Throws InputError.
std::function<std::unique_ptr<Recorder>()> timeline_recorder_for(const TimelineRequest& request,
                                                                 const std::vector<std::string>& nodes);

}  // namespace hcasim
