#pragma once

#include <string>

#include "studies/sweep/sweep_result.hpp"

namespace hcasim {

/// The point's config, and its values from `first_axis` on.
std::string sweep_place(const SweepResult& sweep, const SweepPoint& point, std::size_t first_axis);
/// "bounce from 4KiB to 16KiB; mw from 32KiB to 1MiB".
std::string best_stretches(const SweepAxis& axis, const SweepLine& line, std::string SweepPoint::* best);

/// What single runs note, each once and with how often; only the first few if there are many.
std::vector<std::string> sweep_remarks(const SweepResult& sweep);

/// For a terminal: which mode is best where along the first axis, with the scores if they are few.
std::string sweep_text(const SweepResult& sweep);

/// The first few failed runs, and how many there are. Empty if none failed.
std::string sweep_failures_text(const SweepResult& sweep);
/// The first mode in which `--verify` found any. Empty if it found none.
std::string sweep_wrong_bytes_text(const SweepResult& sweep);

}  // namespace hcasim
