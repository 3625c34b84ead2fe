#include "studies/plausible_draws.hpp"

#include <algorithm>
#include <cmath>
#include <limits>

#include "base/random.hpp"
#include "firmware_cmds/profile.hpp"
#include "studies/check.hpp"
#include "studies/variation.hpp"
#include "testbench/runner/later_cards.hpp"

namespace hcasim {
namespace {

double allowed_value(const UncertainParameter& parameter, double value) {
  if (parameter.spec.power_of_two) value = std::exp2(std::round(std::log2(value)));
  const bool whole =
      parameter.spec.dimension == Dimension::count || parameter.spec.dimension == Dimension::size;
  return std::clamp(whole ? std::round(value) : value, parameter.spec.min, parameter.spec.max);
}

double random_value(const UncertainParameter& parameter, Random& random) {
  const double u = random.uniform();
  return allowed_value(parameter, parameter.low > 0
                                      ? parameter.low * std::pow(parameter.high / parameter.low, u)
                                      : u * parameter.high);
}

/// Time goes with a cost, and against a rate or a size.
double linear_form(const UncertainParameter& parameter, double value) {
  const ParamSpec& spec = parameter.spec;
  const bool grows_with_it = spec.kind == ParamKind::cost || spec.dimension == Dimension::fraction;
  const bool inverse = parameter.low > 0 && !grows_with_it;
  return inverse ? 1 / value : value;
}

/// Its own figures, but for those that register gigabytes, which take too long to run for every draw.
std::vector<Measurement> rows_for_later_card(const Config& config) {
  std::vector<Measurement> rows = shipped_measurements(later_table);
  std::erase_if(rows, [&](const Measurement& row) {
    Config of_row = config;
    for (const std::string& assignment : row.set) of_row.assign(assignment, row.where);
    return row.config != config.text("adapter.chip") ||
           of_row.number("bench.footprint") > static_cast<double>(gib);
  });
  return rows;
}

/// For an mthca card: the figures of cards of its family, and the registration figures of any, since all
/// share their costs.
std::vector<Measurement> rows_for(const Config& config) {
  if (is_later_card(config)) return rows_for_later_card(config);
  std::vector<Measurement> rows = shipped_measurements();
  const TablePlace tables = read_params(config, read_card_profile).traits.tables;
  std::map<std::string, TablePlace> tables_of;
  for (const Measurement& row : rows) {
    if (!tables_of.contains(row.config))
      tables_of[row.config] =
          read_params(load_config({.adapter = row.config}), read_card_profile).traits.tables;
  }
  std::erase_if(rows, [&](const Measurement& row) {
    return group_of(row) == RowGroup::data_path && tables_of.at(row.config) != tables;
  });
  return rows;
}

/// The measurements as a function of the draw. It works with times, and with rates as their inverse, because
/// costs add up.
class Agreement {
 public:
  Agreement(std::span<const UncertainParameter> parameters, const Config& config, unsigned parallel,
            const StudyProgress& progress)
      : parameters_(parameters),
        rows_(rows_for(config)),
        predictor_(rows_),
        parallel_(parallel),
        progress_(progress) {
    for (const UncertainParameter& parameter : parameters) nominal_.push_back(parameter.nominal);
    std::vector<Draw> probes(parameters.size() + 1, nominal_);
    for (std::size_t p = 0; p < parameters.size(); ++p) {
      const UncertainParameter& one = parameters[p];
      probes[p][p] = allowed_value(
          one, (one.nominal + (one.high - one.nominal > one.nominal - one.low ? one.high : one.low)) / 2);
    }
    slopes_ = simulate(probes, "finding what the measurements constrain");
    base_ = slopes_.back();
    for (std::size_t p = 0; p < parameters.size(); ++p) {
      const double step = linear_form(parameters[p], probes[p][p]) - linear_form(parameters[p], nominal_[p]);
      for (std::size_t r = 0; r < rows_.size(); ++r)
        slopes_[p][r] = step != 0 ? (slopes_[p][r] - base_[r]) / step : 0;
    }
  }

  std::size_t rows() const { return rows_.size(); }

  /// Redraws one parameter after another, many times over, and keeps what the linear model accepts.
  Draw wander(Random& random) const {
    Draw draw = nominal_;
    walk(draw, base_, random, false);
    return draw;
  }
  /// The same from a draw whose simulated `times` disagree, and only until the model says that they agree.
  void repair(Draw& draw, const std::vector<double>& times, Random& random) const {
    walk(draw, times, random, true);
  }

  std::vector<std::vector<double>> simulate(const std::vector<Draw>& draws, std::string_view stage) const {
    auto predictions = predictor_.predict(
        draws.size(), [&](std::size_t i, Config& config) { apply_draw(parameters_, draws[i], config); },
        parallel_, progress_(stage));
    for (std::vector<double>& predicted : predictions) {
      for (std::size_t r = 0; r < rows_.size(); ++r) predicted[r] = inverted_if_rate(r, predicted[r]);
    }
    return predictions;
  }

  /// How far the rows are beyond their limits, in all; 0 if they agree.
  double disagreement(const std::vector<double>& times, double margin) const {
    constexpr double slack = 0.01;
    double sum = 0;
    const auto error = [&](std::size_t r, double time) {
      return std::abs(rows_[r].error_of(inverted_if_rate(r, time)));
    };
    for (std::size_t r = 0; r < rows_.size(); ++r) {
      const double limit = std::max(rows_[r].tolerance.value_or(default_tolerance) * margin,
                                    error(r, base_[r]) + slack * margin);
      if (times[r] <= 0) return std::numeric_limits<double>::infinity();
      sum += std::max(error(r, times[r]) - limit, 0.0);
    }
    return sum;
  }

 private:
  void walk(Draw& draw, std::vector<double> estimate, Random& random, bool until_it_agrees) const {
    constexpr int sweeps = 100;
    constexpr double margin = 0.75;  // For what the model cannot see.
    std::vector<double> next(rows_.size());
    double beyond = disagreement(estimate, margin);
    for (std::size_t step = 0; step < sweeps * draw.size() && (beyond > 0 || !until_it_agrees); ++step) {
      const std::size_t p = random.below(draw.size());
      const double value = random_value(parameters_[p], random);
      const double change = linear_form(parameters_[p], value) - linear_form(parameters_[p], draw[p]);
      for (std::size_t r = 0; r < next.size(); ++r) next[r] = estimate[r] + slopes_[p][r] * change;
      const double then = disagreement(next, margin);
      if (then > 0 && then >= beyond) continue;
      draw[p] = value;
      estimate = next;
      beyond = then;
    }
  }

  double inverted_if_rate(std::size_t row, double value) const {
    return rows_[row].unit.is_rate ? 1 / value : value;
  }

  std::span<const UncertainParameter> parameters_;
  std::vector<Measurement> rows_;
  Predictor predictor_;
  unsigned parallel_;
  const StudyProgress& progress_;
  Draw nominal_;
  std::vector<double> base_;
  std::vector<std::vector<double>> slopes_;
};

}  // namespace

std::vector<UncertainParameter> uncertain_parameters(const Comparison& comparison) {
  const Config& config = comparison.configs.front().config;
  std::vector<UncertainParameter> parameters;
  for (const ParamSpec& spec : config.schema().specs()) {
    const Setting& setting = config.setting(spec.name);
    const bool uncertain = setting.basis == Basis::assumed || setting.basis == Basis::fitted;
    if (!spec.dimension || !uncertain || !setting.range || setting.chosen_by_user ||
        !may_matter(spec.name, config, comparison.results))
      continue;
    const UncertainParameter parameter{spec, setting.origin, config.number(spec.name),
                                       config.number_from(spec.name, setting.range->low),
                                       config.number_from(spec.name, setting.range->high)};
    // The range of each cost in cycles already allows for the clock.
    if (parameter.low < parameter.high && spec.dimension != Dimension::frequency)
      parameters.push_back(parameter);
  }
  return parameters;
}

void apply_draw(std::span<const UncertainParameter> parameters, const Draw& draw, Config& config) {
  for (std::size_t p = 0; p < parameters.size(); ++p) {
    const UncertainParameter& parameter = parameters[p];
    const Location& origin = config.setting(parameter.spec.name).origin;
    if (draw[p] == parameter.nominal || origin.file != parameter.origin.file ||
        origin.line != parameter.origin.line)
      continue;
    // A cost in cycles is another time on another card, so such a card gets the same factor.
    const double scale = parameter.nominal > 0 ? config.number(parameter.spec.name) / parameter.nominal : 1;
    config.set_number(parameter.spec.name, allowed_value(parameter, draw[p] * scale));
  }
}

PlausibleDraws draw_plausibly(std::span<const UncertainParameter> parameters, const Config& config,
                              std::uint32_t count, unsigned parallel, const StudyProgress& progress) {
  constexpr int most_repairs = 5;
  constexpr int most_rounds = 40;
  const Agreement agreement(parameters, config, parallel, progress);
  Random random(static_cast<std::uint64_t>(config.number("workload.seed")), "robustness draws");
  PlausibleDraws result{.measurements = static_cast<std::uint32_t>(agreement.rows())};
  std::vector<Draw> pending(count);
  for (Draw& draw : pending) draw = agreement.wander(random);

  for (int round = 1; !pending.empty() && round <= most_rounds; ++round) {
    const auto predictions = agreement.simulate(pending, "checking draws against the measurements");
    std::vector<Draw> again;
    for (std::size_t i = 0; i < pending.size(); ++i) {
      if (agreement.disagreement(predictions[i], 1) == 0) {
        result.draws.push_back(pending[i]);
        continue;
      }
      ++result.rejected;
      Draw& draw = again.emplace_back(pending[i]);
      if (round % most_repairs == 0) {
        draw = agreement.wander(random);
      } else {
        agreement.repair(draw, predictions[i], random);
      }
    }
    pending = std::move(again);
  }
  return result;
}

}  // namespace hcasim
