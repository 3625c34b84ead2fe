#pragma once

#include <string>
#include <vector>

#include "studies/sweep/sweep_result.hpp"

// Which mode a sweep finds best where, on the terminal and on the page alike.

namespace hcasim {

/// One of the questions that a sweep answers at each point.
struct SweepContest {
  std::string title;
  Leaders SweepPoint::* leaders = nullptr;
};

/// The two recommendations, and then the fastest and the fastest safe mode.
std::vector<SweepContest> sweep_contests(const SweepResult& sweep);

/// "fmr", "fmr and mw level", "nothing registered" or "no mode".
std::string leaders_text(const SweepPoint& point, const SweepContest& contest);
/// "bounce from 4KiB to 16KiB; mw from 32KiB to 1MiB".
std::string best_stretches(const SweepAxis& axis, const SweepLine& line, const SweepContest& contest);

/// For each mode that is recommended at some of the points, the most that it exposes there.
std::vector<std::string> recommended_exposures(std::span<const SweepPoint* const> points);
/// Why each what-if is one.
std::vector<std::string> sweep_what_if_notes(const SweepResult& sweep);

}  // namespace hcasim
