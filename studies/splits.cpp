#include "studies/splits.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "base/text.hpp"
#include "studies/calibration.hpp"
#include "studies/variation.hpp"

namespace hcasim {
namespace {

/// A cost, and how many times the measured operation pays it.
struct SharedCost {
  std::string name;
  double times = 1;
};

/// Costs whose weighted sum is all that was measured.
struct FittedSum {
  std::vector<SharedCost> costs;
  std::string cause;  ///< If empty, the costs are named.
};

std::vector<FittedSum> fitted_sums() {
  constexpr double pages_in_measured_request = 8;
  return {
      {.costs = {{"bind.execute"}, {"bind.dma_flush"}}},
      {.costs = {{"firmware.WRITE_MTT.base"}, {"firmware.SW2HW_MPT.base"}, {"firmware.HW2SW_MPT.base"}}},
      {.costs = {{"firmware.WRITE_MTT.base"}, {"firmware.WRITE_MTT.per_entry", pages_in_measured_request}},
       .cause =
           "WRITE_MTT is fitted at one size, which cannot separate its fixed cost from its cost per page"}};
}

/// Whether it still has the value that was fitted to the published figures, or assumed in that fit.
bool is_as_shipped(const Config& config, const std::string& name) {
  static const Config shipped = load_config({});
  const Setting& setting = config.setting(name);
  return setting.origin.file == shipped.setting(name).origin.file && setting.text == shipped.text(name);
}

/// Whether a calibration of the user's own could not tell it from another cost of the sum.
bool is_confused_within(const Config& config, const std::string& name, const FittedSum& sum) {
  const std::string& source = config.setting(name).source;
  const std::size_t doubt = source.find(doubt_between_parameters);
  return std::any_of(sum.costs.begin(), sum.costs.end(), [&](const SharedCost& other) {
    return source.find(other.name, doubt) != std::string::npos;
  });
}

std::vector<SharedCost> undecided_costs(const Config& config, const FittedSum& sum) {
  std::vector<SharedCost> costs = sum.costs;
  std::erase_if(costs, [&](const SharedCost& cost) {
    return !config.setting(cost.name).range ||
           !(is_as_shipped(config, cost.name) || is_confused_within(config, cost.name, sum));
  });
  return costs;
}

/// Keeps the sum, and gives each cost in turn as much of it as the ranges allow.
Assignments shared_out_in_order(const Config& config, std::span<const SharedCost> costs) {
  constexpr int digits = 4;
  const auto range_of = [&](const SharedCost& cost) {
    const PlausibleRange& range = config.setting(cost.name).range.value();
    return Interval{config.number_from(cost.name, range.low), config.number_from(cost.name, range.high)};
  };
  double spare = 0;
  for (const SharedCost& cost : costs) spare += cost.times * (config.number(cost.name) - range_of(cost).low);

  Assignments values;
  for (const SharedCost& cost : costs) {
    const Interval range = range_of(cost);
    const double share = std::clamp(spare, 0.0, cost.times * (range.high - range.low));
    spare -= share;
    values.push_back(cost.name + "=" +
                     format_quantity({range.low + share / cost.times}, Dimension::time, digits));
  }
  std::sort(values.begin(), values.end());
  return values;
}

/// How often the run's nodes paid a firmware command's cost; 0 for any other cost.
std::uint64_t times_paid(const SharedCost& cost, const RunResult& result) {
  const std::string command = split(cost.name, '.').at(1);
  std::uint64_t times = 0;
  for (const NodeResult& node : result.nodes) {
    if (node.commands.contains(command)) times += node.commands.at(command).count;
  }
  return times;
}

std::optional<OpenSplit> split_of_sum(const Config& config, const RunResult& result, const FittedSum& sum) {
  std::vector<SharedCost> costs = undecided_costs(config, sum);
  const bool touches_run = std::any_of(costs.begin(), costs.end(), [&](const SharedCost& cost) {
    return may_matter(cost.name, config, {&result, 1});
  });
  if (costs.size() < 2 || !touches_run) return std::nullopt;

  OpenSplit open{.cause = sum.cause};
  std::vector<std::string> names;
  for (const SharedCost& cost : costs) {
    names.push_back(cost.name);
    open.nominal.push_back(cost.name + "=" + config.text(cost.name));
  }
  if (open.cause.empty()) {
    open.cause = fmt::format("only the sum of {} and {} is fitted",
                             join(std::span(names).first(names.size() - 1), ", "), names.back());
  }
  // The ends lie where the cost that is paid least often gets the most, and where it gets the least.
  std::stable_sort(costs.begin(), costs.end(), [&](const SharedCost& a, const SharedCost& b) {
    return times_paid(a, result) < times_paid(b, result);
  });
  open.alternatives.push_back(shared_out_in_order(config, costs));
  std::reverse(costs.begin(), costs.end());
  open.alternatives.push_back(shared_out_in_order(config, costs));
  return open;
}

/// These two are no sum: the published figures have a second fit, far from the shipped one.
std::optional<OpenSplit> split_of_sync_tpt(const Config& config, const RunResult& result) {
  const std::string command = "firmware.SYNC_TPT.base";
  const std::string stall = "tpt.sync_stall";
  if (!is_as_shipped(config, command) || !is_as_shipped(config, stall) ||
      !may_matter(command, config, {&result, 1}))
    return std::nullopt;
  return OpenSplit{.cause = "the data fit a long SYNC_TPT as well as a short one that stalls all traffic",
                   .nominal = {command + "=" + config.text(command), stall + "=" + config.text(stall)},
                   .alternatives = {Assignments{command + "=2us", stall + "=6us"}}};
}

}  // namespace

std::vector<OpenSplit> open_splits(const Config& config, const RunResult& result) {
  std::vector<OpenSplit> splits;
  for (const FittedSum& sum : fitted_sums()) {
    if (std::optional<OpenSplit> open = split_of_sum(config, result, sum)) splits.push_back(std::move(*open));
  }
  if (std::optional<OpenSplit> open = split_of_sync_tpt(config, result)) splits.push_back(std::move(*open));
  return splits;
}

}  // namespace hcasim
