#include "cli/timeline_options.hpp"

#include "base/text.hpp"
#include "testbench/runner/timeline_recorder.hpp"

namespace hcasim {

void declare_timeline_options(OptionSet& options) {
  options.repeatable("timeline", "FILE",
                     "Write a timeline: .json for Perfetto, .vcd for GTKWave, .csv for data frames");
  options.value("timeline-window", "FROM..TO", "Keep only this stretch of simulated time, such as 2ms..3ms");
  options.value("timeline-nodes", "A,B", "Keep only these nodes, such as client0,server");
}

TimelineRequest timeline_request_from(const Arguments& arguments) {
  TimelineRequest request{arguments.values("timeline")};
  for (const std::string option : {"timeline-window", "timeline-nodes"}) {
    if (arguments.has(option) && request.paths.empty())
      throw InputError({"--" + option}, "it needs --timeline FILE");
  }
  if (const std::optional<std::string> window = arguments.value("timeline-window"))
    request.window = parse_timeline_window(*window, {"--timeline-window"});
  if (const std::optional<std::string> nodes = arguments.value("timeline-nodes"))
    request.nodes = split(*nodes, ',');
  check_timeline_paths(request);
  return request;
}

std::function<std::unique_ptr<Recorder>()> timeline_recorder_for(const TimelineRequest& request,
                                                                 const std::vector<std::string>& nodes) {
  check_timeline_nodes(request, nodes);
  if (request.paths.empty()) return {};
  return [request] { return make_timeline_recorder(request); };
}

}  // namespace hcasim
