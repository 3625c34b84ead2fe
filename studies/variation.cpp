#include "studies/variation.hpp"

#include <algorithm>

#include "base/text.hpp"
#include "testbench/results/result_json.hpp"

namespace hcasim {

std::uint64_t ios_to_settle(const Config& config) {
  constexpr std::uint64_t ios_for_each_in_flight = 15;
  constexpr std::uint64_t least_for_each_client = 200;
  const auto depth = static_cast<std::uint64_t>(config.number("workload.depth"));
  return client_count(config) * std::max(least_for_each_client, ios_for_each_in_flight * depth);
}

Job cut_to(Job job, std::uint64_t ios) {
  // Ranks that talk to each other would lose the other ends of their messages.
  if (measured_ios(job) <= ios || ranks_talk(job)) return job;
  job.config.set("workload.ios", std::to_string(ios), {});
  if (job.trace) {
    job.trace->input.io_limit = trace_ios_needed(job.config);
    job.trace->summary = summarize_trace(job.trace->input);
  }
  return job;
}

Job shortened(Job job) {
  constexpr std::uint64_t enough_ios = 2000;
  if (job.config.setting("workload.ios").chosen_by_user) return job;
  const std::uint64_t ios = std::max(enough_ios, ios_to_settle(job.config));
  return cut_to(std::move(job), ios);
}

bool may_matter(std::string_view parameter, const Config& config, std::span<const RunResult> results) {
  const auto any = [&](auto test) { return std::any_of(results.begin(), results.end(), test); };
  const auto on_any_node = [&](auto test) {
    return any(
        [&](const RunResult& result) { return std::any_of(result.nodes.begin(), result.nodes.end(), test); });
  };
  const auto counted = [&](Counter counter) {
    return on_any_node([&](const NodeResult& node) { return node.counter(counter) != 0; });
  };
  if (config.spec(parameter).kind == ParamKind::setting) return false;
  const std::vector<std::string> parts = split(parameter, '.');
  const std::string& section = parts.front();
  if (section == "switch") return any([](const RunResult& result) { return result.nodes.size() != 2; });
  if (section == "os" || section == "pin_cache" || section == "odp")
    return config.text("protocol.space") == "user";
  if (section == "firmware" && parts.size() == 3)
    return on_any_node([&](const NodeResult& node) { return node.commands.contains(parts[1]); });
  if (section == "iommu") return config.text("iommu.mode") != "off";
  if (section == "bind") return counted(Counter::binds);
  if (section == "fast_register") return counted(Counter::fast_registers);
  return true;
}

std::vector<std::optional<Headline>> run_variations(std::size_t count,
                                                    const std::function<Job(std::size_t)>& job_for,
                                                    Ranking ranking,
                                                    std::span<const Requirement> requirements,
                                                    unsigned parallel, const RunProgress& progress) {
  const auto simulate = [&](std::size_t i) {
    const Job job = job_for(i);
    validate_config(job.config);
    return serialize_result(simulate_here(job));
  };
  std::vector<std::optional<Headline>> headlines(count);
  const auto keep = [&](std::size_t i, const ChildOutcome& outcome) {
    if (outcome.kind == ChildOutcome::Kind::input_error) return;
    const RunResult result = parse_result(outcome.value());
    headlines[i] = Headline{.standing = standing_of(result, ranking, requirements),
                            .figure = figure_of(result, ranking),
                            .ios = result.ios,
                            .failed_ios = result.failed_ios,
                            .bytes = result.bytes};
  };
  run_in_children(count, parallel, simulate, keep, progress);
  return headlines;
}

}  // namespace hcasim
