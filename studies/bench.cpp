#include "studies/bench.hpp"

#include <algorithm>
#include <filesystem>
#include <map>

#include "base/distribution.hpp"
#include "base/params/config_file.hpp"
#include "base/text.hpp"
#include "base/text_file.hpp"

namespace hcasim {
namespace {

constexpr std::uint32_t bench_load = 8;
constexpr std::string_view bench_source = "hcasim bench";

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
  BenchPlanner(const BenchRequest& request, const std::string& config)
      : request_(request), config_(load_config({.adapter = config, .overrides = request.set})) {
    statistics_ =
        chosen_or(request.statistics, has_random_costs(config_)
                                          ? std::vector{Statistic::mean, Statistic::p50, Statistic::p99}
                                          : std::vector{Statistic::mean});
    common_ = {.config = config, .source = std::string(bench_source)};
    for (const Override& change : request.set) std::erase(common_.set.emplace_back(change.assignment), ' ');
  }

  std::vector<Measurement> plan() {
    for (const Experiment* experiment : request_.experiments) {
      if (!why_adapter_cannot_run(*experiment, config_) || !any_config_runs(*experiment))
        add_experiment(*experiment, common_);
    }
    if (!request_.experiments.empty()) return rows_;
    for (const Experiment& experiment : all_experiments()) {
      if (why_adapter_cannot_run(experiment, config_)) continue;
      add_experiment(experiment, common_);
      for (const std::string_view setup : experiment.further_setups) {
        Measurement row = common_;
        row.set = split(setup, ' ');
        row.set.insert(row.set.end(), common_.set.begin(), common_.set.end());
        add_experiment(experiment, row);
      }
    }
    return rows_;
  }

 private:
  /// If none does, its rows are planned all the same, and running them says why.
  bool any_config_runs(const Experiment& experiment) const {
    return std::any_of(request_.configs.begin(), request_.configs.end(), [&](const std::string& config) {
      return !why_adapter_cannot_run(experiment, load_config({.adapter = config, .overrides = request_.set}));
    });
  }

  std::vector<std::uint32_t> depths_of(const Experiment& experiment) const {
    if (experiment.needs_idle_adapter || experiment.runs_alone) return {0};
    if (experiment.counts_callers()) return chosen_or(request_.depths, experiment.usual_depths);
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

  void add_experiment(const Experiment& experiment, Measurement row) {
    std::vector<std::uint64_t> sizes{0};
    if (!experiment.sizes.empty()) sizes = chosen_or(request_.sizes, experiment.sizes);
    std::sort(sizes.begin(), sizes.end());
    row.experiment = &experiment;
    row.unit = experiment.measures_rate() ? unit_mb_s : unit_us;
    for (const std::string& mode : modes_of(experiment)) {
      row.mode = mode;
      for (const std::uint32_t depth : depths_of(experiment)) {
        row.depth = depth != 0 ? std::optional(depth) : std::nullopt;
        for (const std::uint64_t size : sizes) {
          row.size = size != 0 ? std::optional(size) : std::nullopt;
          if (experiment.counts_operations) row.unit = unit_mop_s(row.trial_size());
          add_trial(row);
        }
      }
    }
  }

  void add_trial(Measurement row) {
    for (const Statistic statistic : row.unit.is_rate ? std::vector{Statistic::mean} : statistics_) {
      row.statistic = statistic;
      rows_.push_back(row);
      if (!row.experiment->has_phases()) continue;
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

std::vector<Measurement> plan_bench(const BenchRequest& request) {
  std::vector<Measurement> rows;
  for (const std::string& config : request.configs) {
    const std::vector<Measurement> more = BenchPlanner(request, config).plan();
    rows.insert(rows.end(), more.begin(), more.end());
    check_row_count(rows.size(), {});
  }
  return rows;
}

void fill_in_values(std::span<Measurement> rows, unsigned jobs, const RunProgress& progress) {
  const std::vector<Prediction> predictions = Predictor(rows).predict_as_configured(jobs, progress);
  for (std::size_t i = 0; i < rows.size(); ++i) rows[i].value = predictions[i].value;
}

std::vector<Measurement> run_bench(const BenchRequest& request, unsigned jobs, const RunProgress& progress) {
  std::vector<Measurement> rows = plan_bench(request);
  fill_in_values(rows, jobs, progress);
  return rows;
}

std::vector<Measurement> as_saved_in(const std::string& path, std::vector<Measurement> rows) {
  std::map<std::string, std::string> saved_names;
  for (Measurement& row : rows) {
    const auto [name, is_new] = saved_names.try_emplace(row.config);
    if (is_new) name->second = config_seen_from(row.config, path);
    row.config = name->second;
  }
  return rows;
}

bool holds_hand_edits(const std::string& path) {
  std::error_code missing;
  // Standard output may lead to a file, which is added to and not replaced.
  if (path.starts_with("/dev/") || !std::filesystem::is_regular_file(path, missing)) return false;
  try {
    const std::string text = read_text_file(path);
    if (text.empty()) return false;
    // Without the table's folder in its name, the configs stay as they are written.
    std::vector<Measurement> rows = parse_measurements(text, "").rows;
    for (Measurement& row : rows) {
      row.tolerance.reset();
      row.limit.reset();
      row.use = RowUse::fit;
      row.source = bench_source;
    }
    return measurements_csv(rows) != text;
  } catch (const InputError&) {
    return true;
  }
}

}  // namespace hcasim
