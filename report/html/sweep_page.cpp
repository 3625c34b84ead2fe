#include <fmt/core.h>

#include <algorithm>
#include <functional>
#include <map>

#include "base/text.hpp"
#include "report/findings.hpp"
#include "report/html/page.hpp"
#include "report/html/reports.hpp"
#include "report/html/sweep_figures.hpp"

namespace hcasim {
namespace html {
namespace {

/// Adds figures until the page is as large as a browser opens quickly. The first is always drawn.
class PageBudget {
 public:
  Markup draw(const std::function<Markup()>& figures) {
    if (spent_ > most_bytes) {
      ++left_out_;
      return {};
    }
    Markup drawn = figures();
    spent_ += drawn.source().size();
    return drawn;
  }
  std::size_t left_out() const { return left_out_; }

 private:
  static constexpr std::size_t most_bytes = 4 * mib;

  std::size_t spent_ = 0;
  std::size_t left_out_ = 0;
};

/// "fmr at 12 of 20 points; bounce at 8".
std::string tally_of_best(const SweepView& view, const SweepContest& contest) {
  std::map<std::string, std::size_t> counts;
  for (const SweepPoint& point : view.sweep.points) ++counts[leaders_text(point, contest)];
  std::vector<std::pair<std::string, std::size_t>> order(counts.begin(), counts.end());
  std::stable_sort(order.begin(), order.end(),
                   [](const auto& a, const auto& b) { return a.second > b.second; });
  if (order.size() == 1) return order.front().first + " throughout";
  std::vector<std::string> parts;
  parts.reserve(order.size());
  for (const auto& [label, count] : order) parts.push_back(fmt::format("{} at {}", label, count));
  parts.front() += fmt::format(" of {} points", view.sweep.points.size());
  return join(parts, "; ");
}

std::vector<std::string> sweep_finding(const SweepView& view, std::span<const SweepLine> lines) {
  constexpr std::size_t most_changes_told = 8;
  const bool simple = lines.size() == 1 && view.sweep.changes.size() <= most_changes_told;
  std::vector<const SweepPoint*> points;
  points.reserve(view.sweep.points.size());
  for (const SweepPoint& point : view.sweep.points) points.push_back(&point);

  std::vector<std::string> paragraphs;
  for (const SweepContest& contest : view.contests) {
    const std::string where = simple ? best_stretches(view.sweep.axes.front(), lines.front(), contest)
                                     : tally_of_best(view, contest);
    paragraphs.push_back(fmt::format("{}: {}.", contest.title, where));
    if (contest.leaders != &SweepPoint::recommended_safe) continue;
    if (std::string exposures = join(recommended_exposures(points), " "); !exposures.empty())
      paragraphs.push_back(std::move(exposures));
  }
  if (std::string what_ifs = join(sweep_what_if_notes(view.sweep), " "); !what_ifs.empty())
    paragraphs.push_back(std::move(what_ifs));
  return paragraphs;
}

/// With two axes or more: for each config and each value of the further axes, the plane of the first two.
Markup plane_sections(const SweepView& view, std::span<const SweepLine> lines, PageBudget& budget) {
  const SweepResult& sweep = view.sweep;
  std::map<std::vector<std::size_t>, std::vector<SweepLine>> planes;
  for (const SweepLine& line : lines) {
    std::vector<std::size_t> fixed{line.front()->config};
    fixed.insert(fixed.end(), line.front()->at.begin() + 2, line.front()->at.end());
    planes[fixed].push_back(line);
  }
  // The budget goes first to what matters most in every plane.
  std::vector<Markup> contents(planes.size());
  for (std::size_t round = 0; round <= view.metrics.size(); ++round) {
    auto content = contents.begin();
    for (const auto& entry : planes) {
      *content++ += budget.draw([&] {
        if (round == 0) return best_mode_maps(view, entry.second);
        const SweptMetric& metric = view.metrics[round - 1];
        return folded(metric.title(), heat_maps(view, entry.second, metric), round == 1);
      });
    }
  }
  Markup sections;
  auto content = contents.begin();
  for (const auto& [fixed, plane] : planes)
    sections += section("On " + sweep_place(sweep, *plane.front().front(), 2), *content++);
  return sections;
}

Markup line_sections(const SweepView& view, std::span<const SweepLine> lines, PageBudget& budget) {
  const bool only_axis = view.sweep.axes.size() == 1;
  Markup all;
  for (const SweepLine& line : lines) {
    const std::string place = "On " + sweep_place(view.sweep, *line.front(), 1);
    const Markup charts = budget.draw([&] { return line_charts(view, line); });
    if (!charts.empty()) all += only_axis ? section(place, charts) : folded(place, charts);
  }
  return only_axis ? all : section("Along " + view.sweep.axes.front().key, all);
}

struct BrokenRun {
  std::string place;
  std::string mode;
  std::string cause;
};

std::vector<BrokenRun> broken_runs(const SweepResult& sweep) {
  std::vector<BrokenRun> runs;
  for (const SweepPoint& point : sweep.points) {
    for (const SweepFailure& failure : point.failures)
      runs.push_back({sweep_place(sweep, point, 0), failure.mode, failure.message});
    for (const RunResult& result : point.results) {
      if (const std::string fault = fault_text(result); !fault.empty())
        runs.push_back({sweep_place(sweep, point, 0), shown_mode(result), fault});
    }
  }
  return runs;
}

Markup failures_section(std::span<const BrokenRun> runs) {
  constexpr std::size_t most_listed = 50;
  Table table("wlw", {"Point", "Mode", "Cause"});
  for (const BrokenRun& run : runs.first(std::min(runs.size(), most_listed)))
    table.add({run.place, run.mode, run.cause});
  if (runs.size() > most_listed) table.add({fmt::format("and {} more", runs.size() - most_listed), "", ""});
  return section("Failures", table.markup());
}

std::vector<std::string> sweep_notes(const SweepResult& sweep) {
  // The last run of each mode stands for it.
  std::map<std::string, const RunResult*> last;
  for (const SweepPoint& point : sweep.points) {
    for (const RunResult& result : point.results) last[result.mode] = &result;
  }
  Comparison sample{.configs = sweep.configs};
  for (const auto& [mode, result] : last) sample.results.push_back(*result);

  std::vector<std::string> notes = sweep.assumptions;
  for (std::string& note : trust_notes(sample)) notes.push_back(std::move(note));
  for (std::string& remark : sweep_remarks(sweep)) notes.push_back(std::move(remark));
  notes.emplace_back("The parameters below are as they stood at the first point.");
  return notes;
}

Page page_of(const SweepResult& sweep) {
  const SweepView view(sweep);
  const std::vector<SweepLine> lines = sweep_lines(sweep);
  std::vector<std::string> keys;
  keys.reserve(sweep.axes.size());
  for (const SweepAxis& axis : sweep.axes) keys.push_back(axis.key);
  Page page{.title = "Sweep of " + join(keys, " and "),
            .subtitle = sweep.workload,
            .finding = sweep_finding(view, lines),
            .command = sweep.command};

  PageBudget budget;
  if (sweep.axes.size() > 1) page.body += plane_sections(view, lines, budget);
  page.body += line_sections(view, lines, budget);
  if (budget.left_out() != 0) {
    page.body += element(
        "p",
        fmt::format(
            "{} more groups of charts are left out to keep this page small. results.csv has every point.",
            budget.left_out()),
        {{"class", "note"}});
  }

  const std::vector<BrokenRun> broken = broken_runs(sweep);
  if (!broken.empty()) {
    page.finding.insert(
        page.finding.begin(),
        fmt::format("{} of the simulations failed, the first under {} on {}: {}.", broken.size(),
                    broken.front().mode, broken.front().place, broken.front().cause));
    page.bad_news = true;
  }
  page.body += failures_section(broken);

  page.body += assumptions_section(sweep_notes(sweep), sweep.configs);
  return page;
}

}  // namespace
}  // namespace html

std::string sweep_page(const SweepResult& sweep) { return html::render(html::page_of(sweep)); }

}  // namespace hcasim
