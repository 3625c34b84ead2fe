#include "report/sweep_verdict.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <map>
#include <set>

#include "base/text.hpp"
#include "report/figures.hpp"
#include "report/verdict_text.hpp"

namespace hcasim {

std::vector<SweepContest> sweep_contests(const SweepResult& sweep) {
  const std::string terms = sweep.terms.empty() ? "nothing left exposed" : sweep.terms;
  return {{"Recommended", &SweepPoint::recommended},
          {"Recommended with " + terms, &SweepPoint::recommended_safe},
          {"Fastest", &SweepPoint::best},
          {"Fastest with " + terms, &SweepPoint::best_safe}};
}

std::string leaders_text(const SweepPoint& point, const SweepContest& contest) {
  constexpr std::size_t most_named = 3;
  if (point.nothing_registered) return "nothing registered";
  std::vector<std::string> names;
  for (const std::string& mode : point.*contest.leaders) names.push_back(shown_mode(point.results, mode));
  if (names.empty()) return "no mode";
  if (names.size() == 1) return names.front();
  if (names.size() > most_named) return "several modes level";
  return fmt::format("{} and {} level", join(std::span(names).first(names.size() - 1), ", "), names.back());
}

std::string best_stretches(const SweepAxis& axis, const SweepLine& line, const SweepContest& contest) {
  std::vector<std::string> stretches;
  for (std::size_t first = 0, end = 0; first < line.size(); first = end) {
    const std::string name = leaders_text(*line[first], contest);
    while (end < line.size() && leaders_text(*line[end], contest) == name) ++end;
    if (end - first == line.size()) return name + " throughout";
    stretches.push_back(
        end - first == 1 ? fmt::format("{} at {}", name, axis.values[first])
                         : fmt::format("{} from {} to {}", name, axis.values[first], axis.values[end - 1]));
  }
  return join(stretches, "; ");
}

std::vector<std::string> recommended_exposures(std::span<const SweepPoint* const> points) {
  std::map<std::string, Safety> worst;
  for (const SweepPoint* point : points) {
    for (const RunResult& result : point->results) {
      const auto is_among = [&](const Leaders& leaders) {
        return std::find(leaders.begin(), leaders.end(), result.mode) != leaders.end();
      };
      if (!is_among(point->recommended) && !is_among(point->recommended_safe)) continue;
      Safety& most = worst[result.mode];
      most.excess_bytes_max = std::max(most.excess_bytes_max, result.safety.excess_bytes_max);
      most.raise_linger_to(result.safety);
      most.violations += result.safety.violations;
      most.writable = most.writable || result.safety.writable;
    }
  }
  std::vector<std::string> sentences;
  for (const auto& [mode, safety] : worst) {
    if (const std::string phrase = exposure_phrase(safety); !phrase.empty())
      sentences.push_back(fmt::format("The keys of {} {}.", mode, phrase));
  }
  return sentences;
}

std::vector<std::string> sweep_what_if_notes(const SweepResult& sweep) {
  constexpr std::size_t most_shown = 20;
  std::set<std::string> notes;
  for (const SweepPoint& point : sweep.points) {
    for (std::string& note : what_if_notes(point.results)) {
      if (notes.size() < most_shown) notes.insert(std::move(note));
    }
  }
  return {notes.begin(), notes.end()};
}

}  // namespace hcasim
