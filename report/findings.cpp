// The sentences that go with a comparison, on the terminal and on the page.

#include <fmt/core.h>

#include <algorithm>

#include "base/text.hpp"
#include "report/comparison_text.hpp"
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

}  // namespace

std::string shown_mode(const RunResult& result) {
  return result.what_if ? result.mode + " (what-if)" : result.mode;
}

std::vector<std::string> verdict_sentences(const Verdict& verdict) {
  if (verdict.fastest == nullptr) return {"No mode carried out every I/O correctly."};
  const auto on_real_cards = [&](const RunResult* real) {
    return real == nullptr ? "" : fmt::format(" On the real card: {}.", with_speed(*real, verdict.ranking));
  };
  std::vector<std::string> rivals;
  rivals.reserve(verdict.close_behind.size());
  for (const RunResult* rival : verdict.close_behind) rivals.push_back(shown_mode(*rival));
  const RunResult* leanest = verdict.fastest;
  for (const RunResult* rival : verdict.close_behind) {
    if (rival->cpu_us_per_io < leanest->cpu_us_per_io) leanest = rival;
  }
  const std::string tie =
      rivals.empty() ? ""
                     : fmt::format(" Within 1% of it: {}. Of all these, {} takes the least CPU time.",
                                   join(rivals, ", "), shown_mode(*leanest));
  const std::string terms = verdict.terms.empty() ? "leaves nothing exposed" : "meets " + verdict.terms;
  return {fmt::format("Fastest: {}.{}{}{}", with_speed(*verdict.fastest, verdict.ranking),
                      what_it_exposes(verdict.fastest->safety), on_real_cards(verdict.fastest_real), tie),
          verdict.fastest_safe == nullptr ? fmt::format("No mode here {}.", terms)
                                          : fmt::format("Fastest that {}: {}.{}", terms,
                                                        with_speed(*verdict.fastest_safe, verdict.ranking),
                                                        on_real_cards(verdict.fastest_safe_real))};
}

std::string explain(const RunResult& result) {
  std::string limit = describe_resource(result.bottleneck);
  if (const auto busy = result.utilization.find(result.bottleneck); busy != result.utilization.end()) {
    limit += fmt::format(" ({:.0f}% busy)", 100 * busy->second);
  } else {
    const auto longest = std::max_element(result.breakdown_us.begin(), result.breakdown_us.end());
    limit += fmt::format(" (longest phase: {}, {})",
                         phase_specs()[static_cast<std::size_t>(longest - result.breakdown_us.begin())].name,
                         human_time(*longest));
  }
  return fmt::format("limited by {}{}", limit, work_per_io(result));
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
  if (any([](const RunResult& result) { return result.what_if; }))
    notes.emplace_back("A what-if mode needs hardware that these cards lack, and all its costs are assumed.");
  return notes;
}

}  // namespace hcasim
