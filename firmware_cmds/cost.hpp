#pragma once

#include <cstdint>
#include <vector>

#include "base/params/reader.hpp"

namespace hcasim {

/// How long a command keeps a firmware processor busy: a base plus a term per entry, or a piecewise-linear
/// table in their place; and in either case a random tail.
struct CommandCost {
  struct Point {
    double entries = 0;
    Time time;
  };

  Time base;
  Time per_entry;
  std::vector<Point> table;
  Distribution tail;

  Time draw(std::uint64_t entries, Random& random) const;
};

/// One for each of `firmware_commands()`, in its order.
std::vector<CommandCost> read_command_costs(ParamReader& p);

}  // namespace hcasim
