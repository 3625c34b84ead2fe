#pragma once

#include <memory>

#include "testbench/runner/job.hpp"
#include "traces/timeline/timeline.hpp"

namespace hcasim {

/// Writes what the request's nodes do into its files. Throws InputError if one cannot be opened.
std::unique_ptr<Recorder> make_timeline_recorder(const TimelineRequest& request);

}  // namespace hcasim
