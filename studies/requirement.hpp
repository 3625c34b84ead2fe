#pragma once

#include <span>
#include <string>
#include <vector>

#include "testbench/results/relation.hpp"
#include "testbench/results/result.hpp"

namespace hcasim {

/// A term that a mode must meet: "excess_bytes_max<4KiB".
struct Requirement {
  std::string text;
  const ResultMetric* metric = nullptr;
  Relation relation = Relation::equal;
  double bound = 0;

  bool met_by(const RunResult& result) const { return relation_holds(relation, metric->get(result), bound); }
};

/// Reads a comma list. Throws InputError.
std::vector<Requirement> parse_requirements(std::string_view list, const Location& where);
std::string requirements_text(std::span<const Requirement> requirements);

}  // namespace hcasim
