#include "studies/bench.hpp"

#include <algorithm>

#include "base/distribution.hpp"
#include "base/params/config_file.hpp"

namespace hcasim {
namespace {

constexpr std::uint32_t bench_load = 8;

/// The user's choice, or else the default.
template <typename Value>
std::vector<Value> chosen_or(const std::vector<Value>& chosen, const std::vector<Value>& otherwise) {
  return chosen.empty() ? otherwise : chosen;
}

bool has_random_costs(const Config& config) {
  const std::vector<std::size_t> tails = config.schema().matching("firmware.*.tail", {});
  return std::any_of(tails.begin(), tails.end(), [&](std::size_t index) {
    return !Distribution::parse(config.text(config.schema().specs()[index].name), Dimension::time, {})
                .fixed();
  });
}

class BenchPlanner {
 public:
  explicit BenchPlanner(const BenchRequest& request)
      : request_(request), config_(load_config({.adapter = request.config, .overrides = request.set})) {
    statistics_ =
        chosen_or(request.statistics, has_random_costs(config_)
                                          ? std::vector{Statistic::mean, Statistic::p50, Statistic::p99}
                                          : std::vector{Statistic::mean});
    common_ = {.config = request.config, .source = "hcasim bench"};
    for (const Override& change : request.set) std::erase(common_.set.emplace_back(change.assignment), ' ');
  }

  std::vector<Measurement> plan() {
    for (const Experiment* experiment : request_.experiments) add_experiment(*experiment);
    if (!request_.experiments.empty()) return rows_;
    for (const Experiment& experiment : all_experiments()) {
      if (!why_adapter_cannot_run(experiment, config_)) add_experiment(experiment);
    }
    return rows_;
  }

 private:
  std::vector<std::uint32_t> depths_of(const Experiment& experiment) const {
    if (experiment.needs_idle_adapter || experiment.runs_alone) return {0};
    if (experiment.kind == ExperimentKind::bandwidth) return chosen_or(request_.depths, {0});
    return chosen_or(request_.depths, {experiment.measures_rate() ? 1U : 0U, bench_load});
  }

  /// One mode for each way to register: by commands, by the CPU, by work requests, and not at all.
  std::vector<std::string> modes_of(const Experiment& experiment) const {
    if (!experiment.usual_mode.empty() && !request_.experiments.empty())
      return chosen_or(request_.modes, {""});
    if (experiment.kind != ExperimentKind::workload) return {""};
    std::vector<std::string> modes{"reg_phys_mr", "fmr", "mw", "all_physical"};
    if (why_adapter_cannot_run(find_experiment("fmr_map", {}), config_)) std::erase(modes, "fmr");
    return chosen_or(request_.modes, modes);
  }

  void add_experiment(const Experiment& experiment) {
    std::vector<std::uint64_t> sizes{0};
    if (!experiment.sizes.empty()) sizes = chosen_or(request_.sizes, experiment.sizes);
    std::sort(sizes.begin(), sizes.end());
    Measurement row = common_;
    row.experiment = &experiment;
    row.unit = experiment.measures_rate() ? unit_mb_s : unit_us;
    for (const std::string& mode : modes_of(experiment)) {
      row.mode = mode;
      for (const std::uint32_t depth : depths_of(experiment)) {
        row.depth = depth != 0 ? std::optional(depth) : std::nullopt;
        for (const std::uint64_t size : sizes) {
          row.size = size != 0 ? std::optional(size) : std::nullopt;
          if (experiment.counts_operations) row.unit = unit_mop_s(size);
          add_trial(row);
        }
      }
    }
  }

  void add_trial(Measurement row) {
    for (const Statistic statistic : row.unit.is_rate ? std::vector{Statistic::mean} : statistics_) {
      row.statistic = statistic;
      rows_.push_back(row);
      if (row.experiment->kind != ExperimentKind::command) continue;
      for (std::size_t phase = 0; phase < count_of<CommandPhase>; ++phase)
        rows_.emplace_back(row).phase = static_cast<CommandPhase>(phase);
    }
    check_row_count(rows_.size(), {});
  }

  const BenchRequest& request_;
  Config config_;
  std::vector<Statistic> statistics_;
  Measurement common_;
  std::vector<Measurement> rows_;
};

}  // namespace

std::vector<Measurement> run_bench(const BenchRequest& request, unsigned jobs, const RunProgress& progress) {
  std::vector<Measurement> rows = BenchPlanner(request).plan();
  const std::vector<double> values = Predictor(rows).predict(1, {}, jobs, progress).front();
  for (std::size_t i = 0; i < rows.size(); ++i) rows[i].value = values[i];
  return rows;
}

std::vector<Measurement> as_saved_in(const std::string& path, std::vector<Measurement> rows) {
  if (rows.empty()) return rows;
  const std::string config = config_seen_from(rows.front().config, path);
  for (Measurement& row : rows) row.config = config;
  return rows;
}

}  // namespace hcasim
