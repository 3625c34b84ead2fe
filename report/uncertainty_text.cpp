#include "report/uncertainty_text.hpp"

#include <fmt/core.h>

#include "base/text.hpp"
#include "report/figures.hpp"
#include "report/text_table.hpp"

namespace hcasim {
namespace {

std::string flips_table(const Robustness& robustness, std::span<const RunResult> results) {
  TextTable table("llrl");
  table.add({"ahead", "of", "flips", "most tied to (rank correlation with the lead)"});
  bool any = false;
  for (const Ordering& ordering : robustness.orderings) {
    if (ordering.flips == 0) continue;
    any = true;
    table.add({shown_mode(results, ordering.ahead), shown_mode(results, ordering.behind),
               fmt::format("{}/{}", ordering.flips, robustness.draws), influences_text(ordering)});
  }
  return any ? "\nOrderings that can flip by more than 1%\n" + table.text("  ")
             : "\nNo ordering flipped by more than 1% in any draw.\n";
}

}  // namespace

std::string influences_text(const Ordering& ordering) {
  if (ordering.flips == 0) return {};
  std::vector<std::string> causes;
  causes.reserve(ordering.decided_by.size());
  for (const Influence& influence : ordering.decided_by)
    causes.push_back(fmt::format("{} {:+.2f}", influence.parameter, influence.correlation));
  return causes.empty() ? "these draws single out no parameter" : join(causes, ", ");
}

std::string draw_length_text(const Robustness& robustness) {
  return robustness.ios == 0 ? "the whole program" : fmt::format("{} I/Os each", robustness.ios);
}

std::string robustness_text(const Robustness& robustness, std::span<const RunResult> results) {
  std::string text =
      "\n" + wrapped(fmt::format("Robustness: {} draws of {} assumed and fitted parameters, each in "
                                 "agreement with the {} published figures that bear on this adapter (another "
                                 "{} disagreed and were redrawn), over {}",
                                 robustness.draws, robustness.parameters.size(), robustness.measurements,
                                 robustness.rejected, draw_length_text(robustness)));
  const auto cell = [&](double figure) { return figure_cell(figure, robustness.ranking); };
  TextTable spreads("lrrrrl");
  spreads.add(
      {"mode, " + figure_heading(robustness.ranking), "nominal", "min", "median", "max", "always ahead of"});
  for (const ModeSpread& spread : robustness.spreads) {
    std::vector<std::string> beaten;
    for (const Ordering& ordering : robustness.orderings) {
      if (ordering.ahead == spread.mode && ordering.holds == robustness.draws)
        beaten.push_back(shown_mode(results, ordering.behind));
    }
    spreads.add({shown_mode(results, spread.mode), cell(spread.nominal), cell(spread.min),
                 cell(spread.median), cell(spread.max), join(beaten, ", ")});
  }
  return text + spreads.text("  ") + flips_table(robustness, results);
}

std::string sensitivity_text(std::span<const ModeSensitivity> modes, std::span<const RunResult> results) {
  constexpr std::size_t shown = 5;
  if (modes.empty()) return "";
  TextTable table("lllrr");
  table.add({"mode", "parameter", "change", "speed", "CPU per I/O"});
  for (const ModeSensitivity& mode : modes) {
    if (mode.levers.empty()) table.add({shown_mode(results, mode.mode), "no single change gains anything"});
    for (const Lever& lever : std::span(mode.levers).first(std::min(shown, mode.levers.size()))) {
      table.add({&lever == mode.levers.data() ? shown_mode(results, mode.mode) : "", lever.parameter,
                 fmt::format("{} -> {}", lever.from, lever.to), fmt::format("{:+.1f}%", 100 * lever.gain),
                 fmt::format("{:+.1f}%", -100 * lever.cpu_gain)});
    }
  }
  return "\nSensitivity: the most that halving or doubling one cost or size gains\n" + table.text("  ");
}

}  // namespace hcasim
