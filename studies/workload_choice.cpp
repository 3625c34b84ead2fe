#include "studies/workload_choice.hpp"

#include <filesystem>

#include "base/params/config_file.hpp"
#include "base/text.hpp"

namespace hcasim {
namespace {

bool is_preset(const std::string& name) { return is_shipped_config(name, ConfigKind::workload); }

}  // namespace

bool names_a_trace(const std::string& workload) {
  if (is_preset(workload) || lower_case(workload).ends_with(".toml")) return false;
  std::error_code unreadable;
  return workload == "-" || workload.find_first_of("./") != std::string::npos ||
         std::filesystem::exists(workload, unreadable);
}

void choose_workload(ComparisonRequest& request, const std::string& workload) {
  request.workload = is_preset(workload) ? lower_case(workload) : workload;
}

void choose_trace(ComparisonRequest& request, TraceInput input, const std::optional<std::string>& preset) {
  TraceSummary summary = summarize_trace(input);
  request.workload = preset.value_or(summary.preset);
  request.workload_origin = {preset ? "--as" : input.shown_name()};
  request.trace = RecordedWorkload{std::move(input), std::move(summary)};
}

}  // namespace hcasim
