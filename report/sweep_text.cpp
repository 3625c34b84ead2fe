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
    return rounded_number(figure_of(*result, ranking));
  }
  const bool failed = std::any_of(point.failures.begin(), point.failures.end(),
                                  [&](const SweepFailure& failure) { return failure.mode == mode; });
  return failed ? "failed" : "-";
}

std::string score_table(const SweepResult& sweep, const SweepLine& line) {
  const Ranking ranking = line.front()->ranking;
  TextTable table("l" + std::string(line.size(), 'r'));
  std::vector<std::string> row = sweep.axes.front().values;
  row.insert(row.begin(), sweep.axes.front().key);
  table.add(row);
  for (const std::string& mode : sweep.modes) {
    row = {mode};
    for (const SweepPoint* point : line) {
      row.push_back(score_cell(*point, mode, ranking));
      if (const RunResult* result = result_under(*point, mode)) row.front() = shown_mode(*result);
    }
    table.add(row);
  }
  return fmt::format("{} on {}\n{}",
                     ranking == Ranking::throughput ? "Throughput in MB/s" : "Mean latency in us",
                     sweep_place(sweep, *line.front(), 1), table.text("  "));
}

}  // namespace

std::string sweep_place(const SweepResult& sweep, const SweepPoint& point, std::size_t first_axis) {
  std::string text = sweep.configs[point.config].name;
  for (std::size_t axis = first_axis; axis < sweep.axes.size(); ++axis)
    text += fmt::format(", {}={}", sweep.axes[axis].key, sweep.axes[axis].values[point.at[axis]]);
  return text;
}

std::string best_stretches(const SweepAxis& axis, const SweepLine& line, std::string SweepPoint::* best) {
  std::vector<std::string> stretches;
  for (std::size_t first = 0, end = 0; first < line.size(); first = end) {
    const std::string& mode = line[first]->*best;
    while (end < line.size() && line[end]->*best == mode) ++end;
    const RunResult* result = result_under(*line[first], mode);
    const std::string name = result == nullptr ? "no mode" : mode + (result->what_if ? " (a what-if)" : "");
    if (end - first == line.size()) return name + " throughout";
    stretches.push_back(
        end - first == 1 ? fmt::format("{} at {}", name, axis.values[first])
                         : fmt::format("{} from {} to {}", name, axis.values[first], axis.values[end - 1]));
  }
  return join(stretches, "; ");
}

std::vector<std::string> sweep_remarks(const SweepResult& sweep) {
  constexpr std::size_t most_shown = 20;
  std::map<std::string, std::size_t> counts;
  for (const SweepPoint& point : sweep.points) {
    for (const RunResult& result : point.results) {
      if (result.failed_ios != 0) continue;  // Those are listed as failures.
      for (const std::string& note : result.notes) ++counts[shown_mode(result) + ": " + note];
    }
  }
  std::vector<std::string> remarks;
  for (const auto& [remark, count] : counts) {
    if (remarks.size() < most_shown)
      remarks.push_back(fmt::format("{} (at {} of the points).", remark, count));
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
  const std::string terms = sweep.terms.empty() ? "nothing left exposed" : sweep.terms;

  std::string text = wrapped(sweep.workload);
  for (const std::string& assumption : sweep.assumptions) text += wrapped(assumption);
  for (const SweepLine& line : std::span(lines).first(std::min(lines.size(), most_lines))) {
    text += "\n";
    text += lines.size() <= most_tables && line.size() <= most_columns
                ? score_table(sweep, line)
                : fmt::format("By {} on {}\n", axis.key, sweep_place(sweep, *line.front(), 1));
    const auto name_best = [&](const std::string& title, std::string SweepPoint::* best,
                               std::string SweepPoint::* real) {
      const bool what_if_wins = std::any_of(line.begin(), line.end(), [&](const SweepPoint* point) {
        const RunResult* winner = result_under(*point, point->*best);
        return winner != nullptr && winner->what_if;
      });
      const std::string on_real_cards =
          what_if_wins ? fmt::format(" On the real card: {}.", best_stretches(axis, line, real)) : "";
      text += wrapped(fmt::format("{}: {}.{}", title, best_stretches(axis, line, best), on_real_cards), "  ");
    };
    name_best("Fastest", &SweepPoint::best, &SweepPoint::best_real);
    name_best("Fastest with " + terms, &SweepPoint::best_safe, &SweepPoint::best_safe_real);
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

std::string sweep_wrong_bytes_text(const SweepResult& sweep) {
  for (const SweepPoint& point : sweep.points) {
    for (const RunResult& result : point.results) {
      if (moved_wrong_bytes(result))
        return fmt::format("{} moved wrong bytes; see the column verify.wrong_bytes", result.mode);
    }
  }
  return {};
}

}  // namespace hcasim
