#include "report/sweep_text.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <map>

#include "base/text.hpp"
#include "report/findings.hpp"
#include "report/text_table.hpp"

namespace hcasim {
namespace {

std::string score_cell(const SweepPoint& point, const std::string& mode, Ranking ranking) {
  if (const RunResult* result = result_under(point, mode)) {
    if (result->failed_ios > 0) return "lost I/Os";
    return figure_cell(figure_of(*result, ranking), ranking);
  }
  const bool failed = std::any_of(point.failures.begin(), point.failures.end(),
                                  [&](const SweepFailure& failure) { return failure.mode == mode; });
  return failed ? "failed" : "-";
}

/// A mode that is a what-if all along the line is marked by its name, and any other in the cells where it is.
std::vector<std::string> score_row(const SweepLine& line, const std::string& mode, Ranking ranking) {
  const auto ran_as = [&](const SweepPoint* point, bool what_if) {
    const RunResult* result = result_under(*point, mode);
    return result != nullptr && result->what_if == what_if;
  };
  const bool ever_real =
      std::any_of(line.begin(), line.end(), [&](const SweepPoint* point) { return ran_as(point, false); });
  std::vector<std::string> row{mode};
  for (const SweepPoint* point : line) {
    row.push_back(score_cell(*point, mode, ranking));
    if (!ran_as(point, true)) continue;
    if (ever_real) {
      row.back() += " (what-if)";
    } else {
      row.front() = mode + " (what-if)";
    }
  }
  return row;
}

std::string score_table(const SweepResult& sweep, const SweepLine& line) {
  constexpr auto titles =
      std::to_array<const char*>({"Throughput in MB/s", "Mean latency in us", "Run time"});
  const Ranking ranking = line.front()->ranking;
  TextTable table("l" + std::string(line.size(), 'r'));
  std::vector<std::string> header = sweep.axes.front().values;
  header.insert(header.begin(), sweep.axes.front().key);
  table.add(header);
  for (const std::string& mode : sweep.modes) table.add(score_row(line, mode, ranking));
  return fmt::format("{} on {}\n{}", titles.at(static_cast<std::size_t>(ranking)),
                     sweep_place(sweep, *line.front(), 1), table.text("  "));
}

std::string line_verdict(const SweepResult& sweep, const SweepLine& line) {
  std::string text;
  for (const SweepContest& contest : sweep_contests(sweep)) {
    text += wrapped(fmt::format("{}: {}.", contest.title, best_stretches(sweep.axes.front(), line, contest)),
                    "  ");
    if (contest.leaders != &SweepPoint::recommended_safe) continue;
    for (const std::string& exposure : recommended_exposures(line)) text += wrapped("  " + exposure, "    ");
  }
  return text;
}

/// The first few runs that lost I/Os or moved wrong bytes.
std::string faulty_runs_text(const SweepResult& sweep) {
  constexpr std::size_t most_shown = 5;
  std::string text;
  std::size_t count = 0;
  for (const SweepPoint& point : sweep.points) {
    for (const RunResult& result : point.results) {
      const std::string fault = fault_text(result);
      if (fault.empty() || count++ >= most_shown) continue;
      text += wrapped(
          fmt::format("FAILED: Under {} on {}, {}.", shown_mode(result), sweep_place(sweep, point, 0), fault),
          "  ");
    }
  }
  if (count > most_shown)
    text += fmt::format("{} more runs failed; results.csv has their causes.\n", count - most_shown);
  return count == 0 ? text : text + "\n";
}

}  // namespace

std::string sweep_place(const SweepResult& sweep, const SweepPoint& point, std::size_t first_axis) {
  std::string text = sweep.configs[point.config].name;
  for (std::size_t axis = first_axis; axis < sweep.axes.size(); ++axis)
    text += fmt::format(", {}={}", sweep.axes[axis].key, sweep.axes[axis].values[point.at[axis]]);
  return text;
}

std::vector<std::string> sweep_remarks(const SweepResult& sweep) {
  constexpr std::size_t most_shown = 20;
  std::map<std::string, std::size_t> counts;
  for (const SweepPoint& point : sweep.points) {
    for (const RunResult& result : point.results) {
      if (result.failed_ios != 0) continue;  // Those are listed as failures.
      for (const std::string& note : result.notes)
        ++counts[shown_mode(result) + ": " + note.substr(0, note.find_last_not_of('.') + 1)];
    }
  }
  std::vector<std::string> remarks = sweep_what_if_notes(sweep);
  std::size_t shown = 0;
  for (const auto& [remark, count] : counts) {
    if (shown++ < most_shown) remarks.push_back(fmt::format("{} (at {} of the points).", remark, count));
  }
  if (counts.size() > most_shown) remarks.emplace_back("Further notes on single runs are left out.");
  return remarks;
}

std::string sweep_text(const SweepResult& sweep) {
  constexpr std::size_t most_tables = 4;
  constexpr std::size_t most_columns = 13;
  constexpr std::size_t most_lines = 12;
  const SweepAxis& axis = sweep.axes.front();
  const std::vector<SweepLine> lines = sweep_lines(sweep);

  std::string text = faulty_runs_text(sweep) + wrapped(sweep.workload);
  for (const std::string& assumption : sweep.assumptions) text += wrapped(assumption);
  for (const SweepLine& line : std::span(lines).first(std::min(lines.size(), most_lines))) {
    text += "\n";
    text += lines.size() <= most_tables && line.size() <= most_columns
                ? score_table(sweep, line)
                : fmt::format("By {} on {}\n", axis.key, sweep_place(sweep, *line.front(), 1));
    text += line_verdict(sweep, line);
  }
  if (lines.size() > most_lines)
    text += fmt::format("\nThe files have {} more like these.\n", lines.size() - most_lines);
  const std::vector<std::string> remarks = sweep_remarks(sweep);
  if (!remarks.empty()) text += "\nNotes\n";
  for (const std::string& remark : remarks) text += wrapped("  " + remark, "    ");
  return text;
}

std::string sweep_failures_text(const SweepResult& sweep) {
  constexpr std::size_t most_shown = 10;
  std::string text;
  std::size_t failed = 0;
  std::size_t total = 0;
  std::size_t shown = 0;
  for (const SweepPoint& point : sweep.points) {
    failed += point.failures.size();
    total += point.failures.size() + point.results.size();
    std::map<std::string, std::vector<std::string>> modes_by_cause;
    for (const SweepFailure& failure : point.failures)
      modes_by_cause[failure.message].push_back(failure.mode);
    for (const auto& [cause, modes] : modes_by_cause) {
      if (shown++ >= most_shown) continue;
      text += fmt::format(
          "\n  {}, {}: {}", sweep_place(sweep, point, 0),
          modes.size() == sweep.modes.size() && modes.size() > 1 ? "every mode" : join(modes, ", "), cause);
    }
  }
  if (failed == 0) return {};
  return fmt::format("{} of {} simulations failed{}:{}", failed, total,
                     shown > most_shown ? ", among them" : "", text);
}

}  // namespace hcasim
