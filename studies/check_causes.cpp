#include "studies/check_causes.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>
#include <map>
#include <set>
#include <tuple>

namespace hcasim {
namespace {

/// What a row times, from the nearest to the hardware to the farthest. A row can follow only from a nearer
/// one.
enum class Layer : std::uint8_t {
  firmware,      ///< The execution of a command on an idle adapter.
  command_path,  ///< Another phase of it, which every command has alike.
  command,       ///< The whole of it.
  verb,
  bus,
  latency,
  bandwidth,
  mixture,  ///< Whatever meets other work: a call under load, several callers, a workload.
  budget,   ///< It was not measured, so its miss is no change.
};

Layer layer_of(const Measurement& row) {
  const Experiment& experiment = *row.experiment;
  if (row.limit) return Layer::budget;
  if (experiment.kind == ExperimentKind::bandwidth && !experiment.counts_callers())
    return experiment.name.starts_with("dma_") ? Layer::bus : Layer::bandwidth;
  if (row.depth.value_or(0) != 0) return Layer::mixture;
  if (experiment.kind == ExperimentKind::latency)
    return experiment.name.starts_with("dma_") ? Layer::bus : Layer::latency;
  if (experiment.kind == ExperimentKind::verb) return Layer::verb;
  if (experiment.kind != ExperimentKind::command) return Layer::mixture;
  if (!row.phase) return Layer::command;
  return row.phase == CommandPhase::execute || row.phase == CommandPhase::flush ? Layer::firmware
                                                                                : Layer::command_path;
}

bool is_data_path(Layer layer) {
  return layer == Layer::bus || layer == Layer::latency || layer == Layer::bandwidth;
}

double shift_of(const CheckedRow& row) { return row.predicted - row.measurement.value; }

/// With two digits or more: "+2.0 us", "-0.35 us", "+120 MB/s".
std::string shift_text(const CheckedRow& row) {
  const double difference = shift_of(row);
  const int decimals =
      std::clamp(1 - static_cast<int>(std::floor(std::log10(std::abs(difference) * 1.005))), 0, 9);
  return fmt::format("{:+.{}f} {}", difference, decimals, row.measurement.unit.name);
}

/// One failure that is taken for a cause, and what depends on the part that it times.
class Suspect {
 public:
  /// `failures` are those of its config that have no cause yet.
  Suspect(const CheckedRow& lead, std::span<const CheckedRow* const> failures)
      : lead_(lead), layer_(layer_of(lead.measurement)) {
    if (layer_ > Layer::command) return;
    for (const CheckedRow* other : failures) {
      if (moved_alike(*other)) commands_.insert(other->measurement.experiment->name);
    }
    // A few commands may each have been changed by as much. Many have something in common, such as the bus.
    constexpr std::size_t many_commands = 5;
    if (layer_ != Layer::command_path && commands_.size() < many_commands)
      commands_ = {lead.measurement.experiment->name};
  }

  bool explains(const CheckedRow& row) const {
    const Measurement& other = row.measurement;
    const Measurement& own = lead_.measurement;
    if (other.experiment == own.experiment) return true;
    if (layer_ <= Layer::command) return depends_on_commands(row);
    if (layer_ == Layer::verb) return uses_same_means(other);
    const bool meets_traffic = other.depth.value_or(0) != 0 && !other.experiment->counts_callers();
    const bool moves_data =
        group_of(other) == RowGroup::data_path || other.experiment->kind == ExperimentKind::workload;
    if (is_data_path(layer_)) return meets_traffic || moves_data;
    return own.experiment->counts_callers() && other.experiment->counts_callers();
  }

  std::string title() const {
    Measurement name = lead_.measurement;
    if (name.limit) {
      return fmt::format("{} misses its budget of {}{:g} {} by {}", name.label(), name.limit_sign(),
                         name.value, name.unit.name, shift_text(lead_).substr(1));
    }
    if (commands_.size() > 1) {
      return fmt::format("{} of {} commands {}", name.phase ? name_of(*name.phase) : "the call",
                         commands_.size(), shift_text(lead_));
    }
    const std::vector<std::uint64_t>& sizes = name.experiment->sizes;
    if (layer_ <= Layer::verb && !sizes.empty() && name.size == sizes.front()) name.size.reset();
    return fmt::format("{} {}", name.label(), shift_text(lead_));
  }

 private:
  bool moved_alike(const CheckedRow& row) const {
    const Measurement& other = row.measurement;
    if (layer_of(other) != layer_ || other.phase != lead_.measurement.phase) return false;
    const double own_us = shift_of(lead_) * lead_.measurement.unit.factor;
    return layer_ == Layer::command_path ||
           std::abs(shift_of(row) * other.unit.factor - own_us) <= 0.05 * std::abs(own_us);
  }

  bool depends_on_commands(const CheckedRow& row) const {
    const Measurement& other = row.measurement;
    // On an idle adapter a command's own time owes nothing to those that are given before it.
    const bool is_alone = other.experiment->kind == ExperimentKind::command && other.depth.value_or(0) == 0;
    if (is_alone) return commands_.contains(other.experiment->name);
    return std::any_of(commands_.begin(), commands_.end(),
                       [&](std::string_view command) { return row.issued.contains(command); });
  }

  /// A mode is named as its verbs are: `mw` has `mw_bind`, and `reg_mr` has `dereg_mr`.
  bool uses_same_means(const Measurement& other) const {
    return !other.mode.empty() &&
           lead_.measurement.experiment->name.find(other.mode) != std::string_view::npos;
  }

  const CheckedRow& lead_;
  Layer layer_;
  std::set<std::string_view> commands_;
};

/// Within a layer, times come before rates, and the plainest row first.
bool is_nearer(const CheckedRow* a, const CheckedRow* b) {
  const auto distance = [](const Measurement& row) {
    return std::tuple(layer_of(row), row.unit.is_rate, row.set.size(), row.statistic, row.trial_size());
  };
  return distance(a->measurement) < distance(b->measurement);
}

}  // namespace

std::vector<FailureCause> find_causes(std::span<const CheckedRow> rows) {
  std::map<std::string, std::vector<const CheckedRow*>> failures_by_config;
  for (const CheckedRow* row : worst_first(rows)) {
    if (!row->pass) failures_by_config[row->measurement.config].push_back(row);
  }
  const auto place_of = [&](const CheckedRow* row) { return static_cast<std::size_t>(row - rows.data()); };
  std::vector<FailureCause> causes;
  for (auto& [config, failures] : failures_by_config) {
    std::stable_sort(failures.begin(), failures.end(), is_nearer);
    for (auto lead = failures.begin(); lead != failures.end();) {
      const Suspect suspect(**lead, {lead, failures.end()});
      auto unexplained = lead + 1;
      if (!(*lead)->measurement.limit) {
        unexplained = std::stable_partition(unexplained, failures.end(),
                                            [&](const CheckedRow* row) { return suspect.explains(*row); });
      }
      FailureCause& cause = causes.emplace_back(FailureCause{suspect.title(), config});
      for (; lead != unexplained; ++lead) cause.rows.push_back(place_of(*lead));
    }
  }
  std::stable_sort(causes.begin(), causes.end(), [](const FailureCause& a, const FailureCause& b) {
    return a.rows.size() > b.rows.size();
  });
  return causes;
}

}  // namespace hcasim
