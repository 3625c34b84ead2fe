#include "report/findings.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <map>

#include "base/text.hpp"
#include "report/text_table.hpp"

namespace hcasim {
namespace {

std::string work_per_io(const RunResult& result) {
  std::vector<std::string> parts;
  for (const auto& [name, command] : result.commands) {
    if (result.per_io(command.count) >= 0.05)
      parts.push_back(fmt::format("{:.3g} {}", result.per_io(command.count), name));
  }
  const auto add = [&](Counter counter, std::string_view what, double least) {
    const double each = result.per_io(result.counter(counter));
    if (each >= least) parts.push_back(fmt::format("{:.3g} {}", each, what));
  };
  add(Counter::binds, "binds", 0.05);
  add(Counter::fast_registers, "fast-register", 0.05);
  add(Counter::odp_faults, "page faults", 0.005);
  add(Counter::chunks, "RDMAs", 1.5);
  const double copied = result.per_io(result.counter(Counter::copied_bytes));
  if (copied >= 0.05 * result.per_io(result.bytes) && copied > 0)
    parts.push_back(fmt::format("a copy of {}", human_size(static_cast<std::uint64_t>(copied))));
  return parts.empty() ? "" : fmt::format("; per I/O {}", join(parts, ", "));
}

double phase_time(const RunResult& result, Phase phase) {
  return result.breakdown_us[static_cast<std::size_t>(phase)];
}

/// Whether growth is a real part of the registrations, and they of the time that an I/O takes once it starts.
bool is_slowed_by_cache_growth(const RunResult& result) {
  constexpr double real_part = 0.1;
  const auto growths = static_cast<double>(result.counter(Counter::cache_growths));
  const auto misses = static_cast<double>(result.counter(Counter::pin_cache_misses));
  const double under_way = result.latency_us.mean - phase_time(result, Phase::queue);
  return growths > 0 && growths >= real_part * misses &&
         phase_time(result, Phase::registration) >= real_part * under_way;
}

std::string what_limits(const RunResult& result) {
  const std::string growth = fmt::format(
      "cached regions that are registered again, larger, as buffers overlap them ({:.3g} times per I/O)",
      result.per_io(result.counter(Counter::cache_growths)));
  const std::string bottleneck = describe_resource(result.bottleneck);
  if (const auto busy = result.utilization.find(result.bottleneck); busy != result.utilization.end()) {
    return fmt::format("{} ({} busy){}", bottleneck, percent_text(busy->second),
                       is_slowed_by_cache_growth(result) ? " and by " + growth : "");
  }
  if (is_slowed_by_cache_growth(result)) return growth;
  const auto longest = std::max_element(result.breakdown_us.begin(), result.breakdown_us.end());
  const MetricSpec& phase = phase_specs()[static_cast<std::size_t>(longest - result.breakdown_us.begin())];
  return fmt::format("{} (longest phase: {}, {})", bottleneck, phase.name, human_time(*longest));
}

/// With its config, if there are several.
std::string name_of_run(const Comparison& comparison, const RunResult& result) {
  return shown_mode(result) + (comparison.configs.size() > 1 ? " on " + result.config : "");
}

}  // namespace

std::string fault_text(const RunResult& result) {
  std::vector<std::string> faults;
  if (result.failed_ios != 0) {
    faults.push_back(fmt::format("{} of {} I/Os failed{}", result.failed_ios, result.ios,
                                 result.failure_cause.empty() ? "" : ": " + result.failure_cause));
  }
  if (moved_wrong_bytes(result))
    faults.push_back(fmt::format("{} bytes did not arrive as they were sent", result.verify->wrong_bytes));
  return join(faults, "; ");
}

std::vector<std::string> comparison_faults(const Comparison& comparison) {
  std::map<std::string, std::vector<std::string>> runs_by_fault;
  for (const RunResult& result : comparison.results) {
    if (const std::string fault = fault_text(result); !fault.empty())
      runs_by_fault[fault].push_back(name_of_run(comparison, result));
  }
  std::vector<std::string> sentences;
  sentences.reserve(runs_by_fault.size());
  for (const auto& [fault, runs] : runs_by_fault)
    sentences.push_back(fmt::format("Under {}, {}.", join(runs, ", "), fault));
  return sentences;
}

std::string explain(const RunResult& result) {
  const std::string limit = fmt::format("limited by {}{}", what_limits(result), work_per_io(result));
  if (result.failed_ios == 0) return limit;
  const std::string failing = fmt::format("failing ({})", fault_text(result));
  return result.failed_ios == result.ios ? failing : failing + ", and otherwise " + limit;
}

std::vector<std::string> range_notes(const Comparison& comparison, const NamedConfig& named) {
  std::vector<std::string> notes;
  for (const SplitRange& range : comparison.ranges) {
    if (range.config != named.name) continue;
    notes.push_back(fmt::format("{} is anywhere from {}: {}.",
                                shown_mode(results_on(comparison, named.name), range.mode),
                                range_text(range.figures, ranking_for(named.config)), range.cause));
  }
  return notes;
}

std::vector<std::string> comparison_notes(const Comparison& comparison) {
  std::vector<std::string> notes;
  for (const RunResult& result : comparison.results) {
    for (const std::string& note : result.notes)
      notes.push_back(fmt::format("{}: {}.", name_of_run(comparison, result), note));
  }
  std::map<std::string, std::vector<std::string>> left_out;
  for (const SkippedMode& skipped : comparison.skipped) left_out[skipped.reason].push_back(skipped.mode);
  for (const auto& [reason, modes] : left_out)
    notes.push_back(fmt::format("Left out {}: {}.", join(modes, ", "), reason));
  if (comparison.results.front().verify) {
    VerifyResult all;
    for (const RunResult& result : comparison.results) {
      const VerifyResult own = result.verify.value_or(VerifyResult{});
      all = {all.checked_bytes + own.checked_bytes, all.wrong_bytes + own.wrong_bytes,
             all.skipped_ios + own.skipped_ios};
    }
    notes.push_back(fmt::format(
        "Verified {}: {} bytes wrong. {} I/Os shared their bytes with another and were not checked.",
        human_size(all.checked_bytes), all.wrong_bytes, all.skipped_ios));
  }
  return notes;
}

std::vector<std::string> trust_notes(const Comparison& comparison) {
  const auto any = [&](auto test) {
    return std::any_of(comparison.results.begin(), comparison.results.end(), test);
  };
  std::vector<std::string> notes{
      "Command costs are fitted to one NFS study on Arbel, and cache sizes are assumed."};
  if (any([](const RunResult& result) { return result.counter(Counter::binds) != 0; })) {
    notes.emplace_back("The cost of a window bind is fitted to a single figure, and cannot be validated.");
  }
  if (any([](const RunResult& result) { return result.counter(Counter::copied_bytes) > result.bytes / 2; }))
    notes.emplace_back(
        "A mode that copies is only as fast as the assumed host.copy_rate and host.cores allow.");
  if (any([](const RunResult& result) { return result.what_if; }))
    notes.emplace_back("A what-if cannot run as things stand, so nothing measured can check it.");
  return notes;
}

std::optional<double> gain_over(std::span<const RunResult> baseline, const RunResult& result,
                                Ranking ranking) {
  const auto same = std::find_if(baseline.begin(), baseline.end(),
                                 [&](const RunResult& other) { return other.mode == result.mode; });
  if (same == baseline.end() && baseline.size() != 1) return std::nullopt;
  const double before = score_of(same != baseline.end() ? *same : baseline.front(), ranking);
  return before > 0 ? std::optional(score_of(result, ranking) / before - 1) : std::nullopt;
}

std::vector<ExposureColumn> exposure_columns(std::span<const RunResult> results) {
  using R = const RunResult&;
  std::vector<ExposureColumn> columns{
      {"set-up", "Set-up", [](R r) { return human_time(r.setup_us); }},
      {"pinned", "Pinned", [](R r) { return human_size(r.pinned_bytes_max); }},
      {"excess", "Beyond the buffer", [](R r) { return human_size(r.safety.excess_bytes_max); }},
      {"linger mean", "Linger, mean", [](R r) { return human_time(r.safety.linger_us_mean); }},
      {"linger max", "Linger, max", [](R r) { return human_time(r.safety.linger_us_max); }},
      {"writable", "Writable", [](R r) { return std::string(r.safety.writable ? "yes" : "no"); }},
      {"wrong page", "Wrong pages", [](R r) { return std::to_string(r.safety.wrong_page_accesses); }},
      {"violations", "Violations", [](R r) { return std::to_string(r.safety.violations); }}};
  if (std::any_of(results.begin(), results.end(), [](R r) { return r.reserved_address_bytes_max != 0; })) {
    columns.insert(columns.begin() + 2, {"reserved", "Addresses reserved",
                                         [](R r) { return human_size(r.reserved_address_bytes_max); }});
  }
  if (std::any_of(results.begin(), results.end(), [](R r) { return r.background.has_value(); })) {
    columns.push_back({"neighbour slowed", "Neighbour slowed",
                       [](R r) { return r.background ? fine_percent_text(r.background->slowdown) : "-"; }});
  }
  return columns;
}

}  // namespace hcasim
