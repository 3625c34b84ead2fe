#include "studies/variation.hpp"

#include <algorithm>

#include "base/text.hpp"
#include "testbench/results/result_json.hpp"

namespace hcasim {

std::uint64_t measured_ios(const Job& job) {
  if (!job.trace) return static_cast<std::uint64_t>(job.config.number("workload.ios"));
  return job.trace->summary.ios() - static_cast<std::uint64_t>(job.config.number("workload.warmup"));
}

Job cut_to(Job job, std::uint64_t ios) {
  if (measured_ios(job) <= ios) return job;
  job.config.set_number("workload.ios", static_cast<double>(ios));
  if (job.trace) {
    job.trace->input.io_limit = ios + static_cast<std::uint64_t>(job.config.number("workload.warmup"));
    job.trace->summary = summarize_trace(job.trace->input);
  }
  return job;
}

Job shortened(Job job) {
  constexpr std::uint64_t enough_ios = 2000;
  if (job.config.setting("workload.ios").chosen_by_user) return job;
  return cut_to(std::move(job), enough_ios);
}

bool may_matter(std::string_view parameter, const Config& config, std::span<const RunResult> results) {
  const auto any = [&](auto test) { return std::any_of(results.begin(), results.end(), test); };
  const auto counted = [&](Counter counter) {
    return any([&](const RunResult& result) { return result.counter(counter) != 0; });
  };
  const std::vector<std::string> parts = split(parameter, '.');
  const std::string& section = parts.front();
  if (section == "sim" || section == "background") return false;
  if (section == "os" || section == "pin_cache" || section == "odp")
    return config.text("protocol.space") == "user";
  if (config.text("server.mode") != "once" && config.text("server.mode") != "same")
    return true;  // Results count only the client's work.
  if (section == "firmware" && parts.size() == 3)
    return any([&](const RunResult& result) { return result.command_count(parts[1]) != 0; });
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
