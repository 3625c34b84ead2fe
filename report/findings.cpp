#include "report/findings.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <map>

#include "base/text.hpp"
#include "report/node_figures.hpp"
#include "report/text_table.hpp"
#include "testbench/runner/later_cards.hpp"

namespace hcasim {
namespace {

/// With its config, if there are several.
std::string name_of_run(const Comparison& comparison, const RunResult& result) {
  return shown_mode(result) + (comparison.configs.size() > 1 ? " on " + result.config : "");
}

std::string as_sentence(const std::string& text) { return text.ends_with('.') ? text : text + "."; }

std::vector<std::string> notes_of(const RunResult& result) {
  std::vector<std::string> notes = result.notes;
  const auto idle = std::count_if(result.nodes.begin(), result.nodes.end(), [](const NodeResult& node) {
    return node.role == "client" && node.ios == 0;
  });
  if (idle != 0) {
    notes.push_back(fmt::format("no measured I/O fell to {} of the {} clients, and fairness leaves them out",
                                idle, result.nodes.size() - 1));
  }
  return notes;
}

bool all_have_note(std::span<const RunResult> results, const std::string& note) {
  return results.size() > 1 && std::all_of(results.begin(), results.end(), [&](const RunResult& result) {
           const std::vector<std::string> notes = notes_of(result);
           return std::find(notes.begin(), notes.end(), note) != notes.end();
         });
}

/// A note that all runs have, or all on one config, is said once, and first.
std::vector<std::string> run_notes(const Comparison& comparison) {
  std::vector<std::string> shared;
  std::vector<std::string> single;
  for (const RunResult& result : comparison.results) {
    const std::span<const RunResult> on_config = results_on(comparison, result.config);
    for (const std::string& note : notes_of(result)) {
      if (all_have_note(comparison.results, note)) {
        if (&result == &comparison.results.front()) shared.push_back(as_sentence("Every mode: " + note));
      } else if (all_have_note(on_config, note)) {
        if (&result == &on_config.front())
          shared.push_back(as_sentence(fmt::format("On {}: {}", result.config, note)));
      } else {
        single.push_back(as_sentence(fmt::format("{}: {}", name_of_run(comparison, result), note)));
      }
    }
  }
  shared.insert(shared.end(), single.begin(), single.end());
  return shared;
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
  std::vector<std::string> notes = run_notes(comparison);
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
  const auto any_job = [&](auto test) {
    return std::any_of(comparison.jobs.begin(), comparison.jobs.end(),
                       [&](const Job& job) { return test(job.config); });
  };
  const auto is_mthca = [](const NamedConfig& named) { return !is_later_card(named.config); };
  const bool has_mthca = std::any_of(comparison.configs.begin(), comparison.configs.end(), is_mthca);
  const std::string_view whose = std::all_of(comparison.configs.begin(), comparison.configs.end(), is_mthca)
                                     ? "Command"
                                     : "On mthca, command";

  std::vector<std::string> notes;
  if (has_mthca)
    notes.push_back(
        fmt::format("{} costs are fitted to one NFS study on Arbel, and cache sizes are assumed.", whose));
  const auto binds = [](const RunResult& result) {
    const NodeResult* server = server_of(result);
    return result.counter(Counter::binds) != 0 || (server != nullptr && server->counter(Counter::binds) != 0);
  };
  if (has_mthca && any(binds)) {
    notes.emplace_back("The cost of a window bind is fitted to a single figure, and cannot be validated.");
  }
  if (any([](const RunResult& result) { return result.counter(Counter::copied_bytes) > result.bytes / 2; }))
    notes.emplace_back(
        "A mode that copies is only as fast as the assumed host.copy_rate and host.cores allow.");
  if (any([](const RunResult& result) { return result.nodes.size() > 2; })) {
    notes.emplace_back("The switch is assumed, and no measurement of more than two nodes checks it.");
  }
  if (any([](const RunResult& result) { return !result.ranks.empty(); })) {
    notes.emplace_back(
        "Messages make progress while a rank computes, and collectives use the textbook algorithms; a real "
        "MPI library may differ.");
  }
  if (any_job([](const Config& config) { return config.text("iommu.mode") != "off"; })) {
    notes.emplace_back(
        "The IOMMU is that of a Xeon of 2015 on every host; its IOTLB is validated by DMA tests, and the "
        "cost of a "
        "map or unmap is assumed.");
  }
  if (shows_server(comparison))
    notes.emplace_back("The server's footprint, and so its cache misses, are assumed.");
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

std::string exposure_scope(std::span<const RunResult> results) {
  const auto any = [&](auto test) { return std::any_of(results.begin(), results.end(), test); };
  if (any([](const RunResult& result) { return !result.ranks.empty(); }))
    return "Set-up, excess and the longest linger are those of the worst node. Pinned memory is summed over "
           "all.";
  if (any([](const RunResult& result) { return result.nodes.size() > 2; })) {
    return "Set-up, excess and the longest linger are those of the worst client. Pinned memory is summed "
           "over the clients, and wrong pages and violations over the server too.";
  }
  return {};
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
