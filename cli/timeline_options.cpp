#include "cli/timeline_options.hpp"

#include "testbench/runner/timeline_recorder.hpp"

namespace hcasim {

void declare_timeline_options(OptionSet& options) {
  options.repeatable("timeline", "FILE",
                     "Write a timeline: .json for Perfetto, .vcd for GTKWave, .csv for data frames");
  options.value("timeline-window", "FROM..TO", "Keep only this stretch of simulated time, such as 2ms..3ms");
}

TimelineRequest timeline_request_from(const Arguments& arguments) {
  TimelineRequest request{arguments.values("timeline")};
  if (const std::optional<std::string> window = arguments.value("timeline-window")) {
    if (request.paths.empty()) throw InputError({"--timeline-window"}, "it needs --timeline FILE");
    request.window = parse_timeline_window(*window, {"--timeline-window"});
  }
  check_timeline_paths(request);
  return request;
}

std::function<std::unique_ptr<Recorder>()> timeline_recorder_from(const Arguments& arguments) {
  TimelineRequest request = timeline_request_from(arguments);
  if (request.paths.empty()) return {};
  return [request] { return make_timeline_recorder(request); };
}

}  // namespace hcasim
