#include "studies/sweep/plan.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "base/text.hpp"
#include "studies/sweep/axis.hpp"

namespace hcasim {

SweepPlan::SweepPlan(ComparisonRequest request, const std::vector<std::string>& varied, const Location& where)
    : request_(std::move(request)), where_(where), points_(request_.configs.size()) {
  if (varied.size() > max_sweep_axes)
    throw InputError(where, fmt::format("at most {} parameters can be varied", max_sweep_axes));
  for (const std::string& text : varied) add_axis(text);
  inputs_ = InputWatch(input_files(request_with_every_server()));
  choose_reference();
  choose_modes();
  if (runs() > max_sweep_runs) {
    throw InputError(where, fmt::format("{} points under {} modes are {} simulations, and the limit is {}",
                                        points_, modes_.size(), runs(), max_sweep_runs));
  }
}

void SweepPlan::add_axis(const std::string& text) {
  const std::shared_ptr<const Schema> schema = parameter_schema();
  SweepAxis axis = parse_axis(text, *schema, where_);
  const std::vector<std::size_t> covered = schema->matching(axis.key, where_);
  for (const SweepAxis& earlier : axes_) {
    for (const std::size_t index : schema->matching(earlier.key, where_)) {
      if (std::find(covered.begin(), covered.end(), index) != covered.end())
        throw InputError(where_, fmt::format("{} is varied twice", schema->specs()[index].name));
    }
  }
  for (const Override& fixed : request_.overrides) {
    if (equal_ignoring_case(split(fixed.assignment, '=').front(), axis.key))
      throw InputError(where_,
                       fmt::format("{} is varied, and also fixed by {}", axis.key, fixed.origin.text()));
  }
  if (request_.trace && axis.key == "workload.size")
    throw InputError(where_, "a recorded trace has its own sizes");
  // The trace was cut to the I/Os that a run without warm-up needs.
  if (request_.trace && request_.trace->input.io_limit && axis.key == "workload.warmup") {
    request_.trace->input.io_limit.reset();
    request_.trace->summary = summarize_trace(request_.trace->input);
  }

  points_ *= axis.values.size();
  if (points_ > max_sweep_points) {
    throw InputError(where_, fmt::format("with {} the grid has {} points, and the limit is {}", axis.key,
                                         points_, max_sweep_points));
  }
  axes_.push_back(std::move(axis));
}

/// A mistake that every point shares is found here, at once. One that lies in some points' values only makes
/// those fail; the last candidate, which has no varied value, tells the two apart.
void SweepPlan::choose_reference() {
  std::exception_ptr first_error;
  for (const SweepPoint& candidate : {point(0), point(points_ - 1), SweepPoint{}}) {
    try {
      reference_ = comparison_at(candidate);
      reference_point_ = candidate;
      return;
    } catch (const InputError&) {
      if (!first_error) first_error = std::current_exception();
    }
  }
  std::rethrow_exception(first_error);
}

void SweepPlan::choose_modes() {
  const auto add_modes_of = [&](const Comparison& comparison) {
    for (const Job& job : comparison.jobs) {
      if (std::find(modes_.begin(), modes_.end(), job.label) == modes_.end()) modes_.push_back(job.label);
    }
  };
  add_modes_of(reference_);
  // A switch, such as whether the application is in user space, can change which modes apply.
  for (std::size_t axis = 0; axis < reference_point_.at.size(); ++axis) {
    if (axes_[axis].values.size() != 2 || axes_[axis].dimension) continue;
    SweepPoint flipped = reference_point_;
    flipped.at[axis] = 1 - flipped.at[axis];
    try {
      add_modes_of(comparison_at(flipped));
    } catch (const InputError&) {
      continue;  // That point's runs will report it.
    }
  }
}

ComparisonRequest SweepPlan::request_with_every_server() const {
  ComparisonRequest request = request_;
  for (const SweepAxis& axis : axes_) {
    if (axis.key != "server.config") continue;
    for (const std::string& value : axis.values)
      request.overrides.push_back({axis.key + "=" + value, where_});
  }
  return request;
}

ComparisonRequest SweepPlan::request_at(const SweepPoint& point) const {
  ComparisonRequest request = request_;
  request.among_other_cards = request.configs.size() > 1;
  for (std::size_t axis = 0; axis < point.at.size(); ++axis)
    request.overrides.push_back({axes_[axis].key + "=" + axes_[axis].values[point.at[axis]], where_});
  return request;
}

Comparison SweepPlan::comparison_at(const SweepPoint& point) const {
  return plan_comparison(request_at(point));
}

std::optional<Job> SweepPlan::job(std::size_t run) const {
  const SweepPoint place = point(run / modes_.size());
  const std::string& label = modes_[run % modes_.size()];
  ComparisonRequest request = request_at(place);
  request.configs = {request_.configs[place.config]};
  std::erase_if(request.modes, [&](const ModeVariant& variant) { return variant.label != label; });
  for (Job& planned : plan_comparison(request).jobs) {
    if (planned.label == label) return std::move(planned);
  }
  return std::nullopt;
}

}  // namespace hcasim
