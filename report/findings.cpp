#include "report/findings.hpp"

#include <fmt/core.h>

#include <algorithm>

#include <map>
#include "base/text.hpp"
#include "report/text_table.hpp"

namespace hcasim {
namespace {

std::string with_speed(const RunResult& result, Ranking ranking) {
  if (ranking == Ranking::latency)
    return fmt::format("{} at a mean latency of {}", shown_mode(result), human_time(result.latency_us.mean));
  return fmt::format("{} at {} MB/s", shown_mode(result), rounded_number(result.throughput_mb_s));
}

std::string what_it_exposes(const Safety& safety) {
  std::vector<std::string> faults;
  if (safety.excess_bytes_max != 0)
    faults.push_back(fmt::format("reach up to {} beyond the buffer", human_size(safety.excess_bytes_max)));
  if (safety.linger_us_max != 0)
    faults.push_back(fmt::format("stay alive for up to {} after the I/O", human_time(safety.linger_us_max)));
  return faults.empty() ? "" : fmt::format(" Its keys {}.", join(faults, " and "));
}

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

std::string tie_sentence(const Verdict& verdict) {
  if (verdict.close_behind.empty()) return {};
  std::vector<std::string> rivals;
  rivals.reserve(verdict.close_behind.size());
  const RunResult* leanest = verdict.fastest;
  double most_cpu = leanest->cpu_us_per_io;
  std::uint64_t chunks = leanest->counter(Counter::chunks);
  for (const RunResult* rival : verdict.close_behind) {
    rivals.push_back(shown_mode(*rival));
    if (rival->cpu_us_per_io < leanest->cpu_us_per_io) leanest = rival;
    most_cpu = std::max(most_cpu, rival->cpu_us_per_io);
    chunks += rival->counter(Counter::chunks);
  }
  std::string text = fmt::format(" Within 1% of it: {}.", join(rivals, ", "));
  if (chunks == 0)
    return text +
           " None of them registered a buffer: every I/O was copied into its message (see "
           "protocol.inline_limit).";
  if (leanest->cpu_us_per_io >= (1 - close_margin) * most_cpu) return text;
  return text + fmt::format(" Of all these, {} takes the least CPU time.", shown_mode(*leanest));
}

}  // namespace

std::string shown_mode(const RunResult& result) {
  return result.what_if ? result.mode + " (what-if)" : result.mode;
}

std::vector<std::string> verdict_sentences(const Verdict& verdict) {
  if (verdict.fastest == nullptr) return {"No mode carried out every I/O correctly."};
  const auto on_real_cards = [&](const RunResult* real) {
    return real == nullptr ? "" : fmt::format(" On the real card: {}.", with_speed(*real, verdict.ranking));
  };
  const std::string terms = verdict.terms.empty() ? "leaves nothing exposed" : "meets " + verdict.terms;
  return {fmt::format("Fastest: {}.{}{}{}", with_speed(*verdict.fastest, verdict.ranking),
                      what_it_exposes(verdict.fastest->safety), tie_sentence(verdict),
                      on_real_cards(verdict.fastest_real)),
          verdict.fastest_safe == nullptr ? fmt::format("No mode here {}.", terms)
                                          : fmt::format("Fastest that {}: {}.{}", terms,
                                                        with_speed(*verdict.fastest_safe, verdict.ranking),
                                                        on_real_cards(verdict.fastest_safe_real))};
}

std::string explain(const RunResult& result) {
  std::string limit = describe_resource(result.bottleneck);
  if (const auto busy = result.utilization.find(result.bottleneck); busy != result.utilization.end()) {
    limit += fmt::format(" ({} busy)", percent_text(busy->second));
  } else {
    const auto longest = std::max_element(result.breakdown_us.begin(), result.breakdown_us.end());
    limit += fmt::format(" (longest phase: {}, {})",
                         phase_specs()[static_cast<std::size_t>(longest - result.breakdown_us.begin())].name,
                         human_time(*longest));
  }
  return fmt::format("limited by {}{}", limit, work_per_io(result));
}

std::vector<std::string> comparison_notes(const Comparison& comparison) {
  std::vector<std::string> notes;
  for (const RunResult& result : comparison.results) {
    const std::string who =
        comparison.configs.size() > 1 ? fmt::format("{} on {}", result.mode, result.config) : result.mode;
    for (const std::string& note : result.notes) notes.push_back(fmt::format("{}: {}.", who, note));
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
    notes.emplace_back("A what-if mode needs hardware that these cards lack, and all its costs are assumed.");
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
