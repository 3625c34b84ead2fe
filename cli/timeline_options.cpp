#include "cli/timeline_options.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <filesystem>

#include "testbench/timeline_recorder.hpp"

namespace hcasim {
namespace {

bool is_same_file(const std::string& a, const std::string& b) {
  std::error_code unknown;
  const auto resolved = [&](const std::string& path) {
    return std::filesystem::weakly_canonical(std::filesystem::absolute(path, unknown), unknown);
  };
  return resolved(a) == resolved(b) && !unknown;
}

}  // namespace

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
  for (auto path = request.paths.begin(); path != request.paths.end(); ++path) {
    const auto is_this = [&](const std::string& other) { return is_same_file(*path, other); };
    if (std::any_of(request.paths.begin(), path, is_this))
      throw InputError({*path}, "--timeline names it twice");
    for (const char* option : {"record", "report"}) {
      if (const std::optional<std::string> output = arguments.value(option); output && is_this(*output))
        throw InputError({*path}, fmt::format("both --timeline and --{} name it", option));
    }
    for (const std::string& input : arguments.operands()) {
      if (is_this(input)) throw InputError({*path}, "--timeline would replace this input");
    }
  }
  check_timeline_paths(request);
  return request;
}

std::function<std::unique_ptr<Recorder>()> timeline_recorder_from(const Arguments& arguments) {
  TimelineRequest request = timeline_request_from(arguments);
  if (request.paths.empty()) return {};
  for (const std::string& path : request.paths) {
    if (!arguments.operands().empty() && is_file_of_trace(path, arguments.operands().front()))
      throw InputError({path}, "--timeline would replace this input");
  }
  return [request] { return make_timeline_recorder(request); };
}

}  // namespace hcasim
