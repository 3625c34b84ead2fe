#include "studies/calibration.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>
#include <map>

#include "base/text.hpp"
#include "studies/calibration_fit.hpp"

namespace hcasim {
namespace {

constexpr std::size_t most_fitted = 100;
constexpr int fitted_digits = 4;

/// A ratio, so that times and rates weigh alike. A phase counts for little while it is short, since there a
/// small shift of the traffic makes a large ratio.
double residual_of(const Measurement& row, double predicted) {
  const double cushion = (row.unit.is_rate ? 0 : row.phase ? 2.0 : 1e-3) / row.unit.factor;
  return std::log((std::max(predicted, 1e-12) + cushion) / (row.value + cushion));
}

/// A table of several adapters keeps only the rows of the one that is being calibrated.
std::vector<Measurement> rows_for_base(const MeasurementTable& table, const RowOverrides& overrides,
                                       const Config& base, std::vector<std::string>& warnings) {
  std::map<std::string, bool> kept;
  for (const Measurement& row : table.rows) {
    if (!row.config.empty()) kept[row.config];
  }
  if (kept.size() < 2) return table.rows;
  std::vector<std::string> dropped;
  for (auto& [name, keep] : kept) {
    keep = overrides.config
               ? load_config({.adapter = name, .adapter_origin = {table.name}}).text("adapter.chip") ==
                     base.text("adapter.chip")
               : name == calibration_base(table, overrides);
    if (!keep) dropped.push_back(name);
  }
  if (!dropped.empty()) {
    warnings.push_back(fmt::format("the rows for {} are left out, as this calibrates {}", join(dropped, ", "),
                                   calibration_base(table, overrides)));
  }
  std::vector<Measurement> rows = table.rows;
  std::erase_if(rows, [&](const Measurement& row) { return !row.config.empty() && !kept[row.config]; });
  return rows;
}

class Calibrator {
 public:
  Calibrator(const MeasurementTable& table, const CalibrationRequest& request)
      : request_(request),
        result_{.table = table.name,
                .base = calibration_base(table, request.overrides),
                .warnings = table.warnings},
        overrides_{result_.base, request.overrides.set},
        base_(load_config({.adapter = result_.base,
                           .overrides = overrides_.set,
                           .adapter_origin = {request.overrides.config ? "--config" : table.name}})),
        rows_(rows_for_base(table, request.overrides, base_, result_.warnings)) {
    if (std::erase_if(rows_, [](const Measurement& row) { return row.limit.has_value(); }) != 0)
      result_.warnings.emplace_back("the budgets are left out, as they are not measurements");
    for (Measurement& row : rows_) row.config = result_.base;
    std::copy_if(rows_.begin(), rows_.end(), std::back_inserter(fit_rows_),
                 [](const Measurement& row) { return row.use == RowUse::fit; });
    if (fit_rows_.empty())
      throw InputError({table.name}, fmt::format("no row for {} is a fit row, so there is nothing to fit to",
                                                 result_.base));
    for (const std::string& key : request.keys) add_key(key);
  }

  Calibration run() {
    const Predictor all_rows(rows_, overrides_);
    const Predictor fit_rows(fit_rows_, overrides_);
    note_rows_own_values(fit_rows);
    FitVector unfitted;
    for (const FittedParameter& parameter : result_.parameters)
      unfitted.push_back(base_.number(parameter.name));
    result_.before = judge_rows(rows_, predict(all_rows, {unfitted}).front());

    const auto residuals_at = [&](const std::vector<FitVector>& points) {
      std::vector<FitVector> found = predict(fit_rows, points);
      for (FitVector& values : found)
        std::transform(fit_rows_.begin(), fit_rows_.end(), values.begin(), values.begin(), residual_of);
      return found;
    };
    const FitOutcome outcome = fit_least_squares({axes_, residuals_at, request_.on_round});
    if (!outcome.converged)
      result_.warnings.emplace_back(
          "the fit was still improving when its rounds ran out; calibrate again from its result");
    result_.after = judge_rows(rows_, predict(all_rows, {write_down(outcome.point)}).front());
    note_doubts(outcome);
    note_fixed();
    return result_;
  }

 private:
  void add_key(const std::string& key) {
    const Location where{"--fit"};
    const std::vector<std::string> parts = split(key, '=');
    std::optional<PlausibleRange> range;
    if (parts.size() > 1) {
      const std::vector<std::string> ends = split(parts[1], ':');
      if (parts.size() != 2 || ends.size() != 2) throw InputError(where, key, "KEY or KEY=LOW:HIGH");
      range = {ends[0], ends[1]};
    }
    for (const std::size_t index : base_.schema().matching(parts[0], where))
      add_parameter(base_.schema().specs()[index], range, where);
  }

  void add_parameter(const ParamSpec& spec, std::optional<PlausibleRange> range, const Location& where) {
    std::vector<FittedParameter>& known = result_.parameters;
    const auto refuse_if = [&](bool wrong, std::string_view why) {
      if (wrong) throw InputError(where, fmt::format("{} {}", spec.name, why));
    };
    refuse_if(std::any_of(known.begin(), known.end(),
                          [&](const FittedParameter& other) { return other.name == spec.name; }),
              "is named twice");
    refuse_if(known.size() == most_fitted,
              fmt::format("is one too many: at most {} parameters can be fitted at once", most_fitted));
    refuse_if(!spec.dimension, "is not a number, so it cannot be fitted");
    refuse_if(spec.power_of_two, "takes only powers of two; try each with --set");
    if (!range) range = base_.setting(spec.name).range;
    refuse_if(!range, fmt::format("has no range; give one, as in --fit {}=LOW:HIGH", spec.name));
    const PlausibleRange ends{spec.validated(range.value().low, where),
                              spec.validated(range.value().high, where)};

    FitAxis axis{base_.number_from(spec.name, ends.low), base_.number_from(spec.name, ends.high),
                 base_.number(spec.name),
                 spec.dimension == Dimension::count || spec.dimension == Dimension::size};
    refuse_if(axis.width() <= 0, fmt::format("has no room between {} and {}", ends.low, ends.high));
    axis.start = std::clamp(axis.start, axis.low, axis.high);
    // The clock goes first, because the others may be counted in its cycles.
    const bool first = spec.name == "adapter.clock";
    axes_.insert(first ? axes_.begin() : axes_.end(), axis);
    known.insert(first ? known.begin() : known.end(), {spec.name, base_.text(spec.name), "", ends});
  }

  bool set_by_row(const Config& config, const std::string& name) const {
    const Location& origin = config.setting(name).origin;
    return origin.file == result_.table && origin.line != 0;
  }

  /// A value that some rows set describes their set-up, and stays. One that all rows set alike, as after
  /// `bench --set`, gives way to the fit.
  void note_rows_own_values(const Predictor& fit_rows) {
    for (const FittedParameter& parameter : result_.parameters) {
      bool alike = true;
      for (std::size_t row = 0; row < fit_rows_.size() && alike; ++row)
        alike = fit_rows.config_of(row).text(parameter.name) == fit_rows.config_of(0).text(parameter.name);
      rows_win_.push_back(!alike || !set_by_row(fit_rows.config_of(0), parameter.name));
    }
  }

  std::vector<FitVector> predict(const Predictor& predictor, const std::vector<FitVector>& points) const {
    const auto adjust = [&](std::size_t variant, Config& config) {
      for (std::size_t i = 0; i < axes_.size(); ++i) {
        const std::string& name = result_.parameters[i].name;
        if (!rows_win_[i] || !set_by_row(config, name)) config.set_number(name, points[variant][i]);
      }
      validate_config(config);
    };
    return predictor.predict(points.size(), adjust, request_.jobs, request_.progress);
  }

  /// Rounds the values as the config will hold them, and returns those.
  FitVector write_down(const FitVector& point) {
    Config fitted = base_;
    FitVector rounded;
    for (std::size_t i = 0; i < point.size(); ++i) {
      FittedParameter& parameter = result_.parameters[i];
      const Dimension dimension = fitted.spec(parameter.name).dimension.value();
      fitted.set_number(parameter.name, point[i]);
      parameter.after = format_quantity(parse_quantity(fitted.text(parameter.name), dimension, {}), dimension,
                                        fitted_digits);
      fitted.set(parameter.name, parameter.after, {});
      rounded.push_back(fitted.number(parameter.name));
    }
    return rounded;
  }

  void note_doubts(const FitOutcome& outcome) {
    const std::vector<AxisCertainty> certainties = judge_certainty(axes_, outcome);
    for (std::size_t i = 0; i < axes_.size(); ++i) {
      FittedParameter& parameter = result_.parameters[i];
      std::vector<std::string> others;
      for (const std::size_t other : certainties[i].confused_with)
        others.push_back(result_.parameters[other].name);
      const double room = std::min(outcome.point[i] - axes_[i].low, axes_[i].high - outcome.point[i]);
      if (!certainties[i].has_effect) {
        parameter.doubt = "the data cannot pin it down: no fit row depends on it";
      } else if (!certainties[i].pinned_alone) {
        parameter.doubt = "the data cannot pin it down: the fit rows barely depend on it";
      } else if (!others.empty()) {
        parameter.doubt = std::string(doubt_between_parameters) + join(others, ", ");
      } else if (room < 1e-4 * axes_[i].width() && outcome.point[i] != 0) {
        parameter.doubt = "it stopped at the end of its range";
      }
      if (!parameter.doubt.empty())
        result_.warnings.push_back(fmt::format("{}: {}", parameter.name, parameter.doubt));
    }
  }

  void note_fixed() {
    const Config unchanged = load_config({.adapter = result_.base});
    for (const ParamSpec& spec : base_.schema().specs()) {
      const bool fitted =
          std::any_of(result_.parameters.begin(), result_.parameters.end(),
                      [&](const FittedParameter& parameter) { return parameter.name == spec.name; });
      if (!fitted && base_.text(spec.name) != unchanged.text(spec.name))
        result_.fixed.emplace_back(spec.name, base_.text(spec.name));
    }
  }

  const CalibrationRequest& request_;
  Calibration result_;
  RowOverrides overrides_;
  Config base_;
  std::vector<Measurement> rows_;
  std::vector<Measurement> fit_rows_;
  std::vector<FitAxis> axes_;
  std::vector<bool> rows_win_;
};

}  // namespace

std::string calibration_base(const MeasurementTable& table, const RowOverrides& overrides) {
  const auto named = std::find_if(table.rows.begin(), table.rows.end(),
                                  [](const Measurement& row) { return !row.config.empty(); });
  return overrides.config_of(named != table.rows.end() ? *named : table.rows.front());
}

Calibration calibrate(const MeasurementTable& table, const CalibrationRequest& request) {
  return Calibrator(table, request).run();
}

}  // namespace hcasim
