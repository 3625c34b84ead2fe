#include "studies/sweep/description.hpp"

#include <algorithm>

#include "base/text.hpp"

namespace hcasim {
namespace {

void keep_shared(std::vector<std::string>& kept, const std::vector<std::string>& other) {
  std::erase_if(kept,
                [&](const std::string& text) { return std::count(other.begin(), other.end(), text) == 0; });
}

}  // namespace

SweepDescription describe_grid(const Comparison& first, const std::function<Comparison()>& last) {
  SweepDescription description{.preset = first.preset, .assumptions = workload_assumptions(first)};
  std::vector<std::string> clauses = split(describe_workload(first), ',');
  const std::string heading = clauses.front();
  try {
    const Comparison corner = last();
    keep_shared(clauses, split(describe_workload(corner), ','));
    keep_shared(description.assumptions, workload_assumptions(corner));
  } catch (const InputError&) {
    clauses.clear();  // The last point's values do not go together, so nothing is known to be shared.
  }
  if (clauses.empty() || clauses.front() != heading) clauses.insert(clauses.begin(), first.workload_name);
  description.workload = join(clauses, ", ");
  return description;
}

SweepManifest manifest_of(const SweepPlan& plan, const std::string& command,
                          std::span<const Requirement> requirements) {
  SweepDescription description =
      describe_grid(plan.reference(), [&] { return plan.comparison_at(plan.point(plan.points() - 1)); });
  description.command = command;
  description.terms = requirements_text(requirements);
  description.given = given_keys(plan);
  return {identity_of(plan), std::move(description)};
}

}  // namespace hcasim
