#pragma once

#include <functional>
#include <span>
#include <string>
#include <vector>

#include "testbench/results/result.hpp"

// The columns that take the place of latency and MB/s where ranks talk to each other.

namespace hcasim {

struct FigureColumn {
  std::string heading;
  std::function<std::string(const RunResult&)> cell;
};

/// Whether all of these are the runs of a program whose ranks talk.
bool are_programs(std::span<const RunResult> results);
/// The last rank's time in its three parts, and the work of all ranks: for each I/O, or in all if there is
/// none.
std::vector<FigureColumn> program_columns(std::span<const RunResult> results);

inline constexpr const char* program_columns_note =
    "Compute, waiting and registration are those of the rank that ends last.";

}  // namespace hcasim
