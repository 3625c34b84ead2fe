#include "testbench/experiments/samples.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <utility>

#include "base/distribution.hpp"

namespace hcasim {
namespace {

constexpr std::size_t idle_samples = 8;
constexpr std::size_t loaded_samples = 100;
constexpr std::size_t random_samples = 2000;
/// Leaves twenty beyond the 99.9th percentile, as 2000 do beyond the 99th.
constexpr std::size_t far_tail_samples = 20000;

Statistics statistics_of(std::vector<Time> times) {
  std::sort(times.begin(), times.end());
  double sum = 0;
  for (const Time time : times) sum += time.us();
  const auto permille = [&](std::size_t share) {
    return times[ceil_div(times.size() * share, 1000) - 1].us();
  };
  return {sum / static_cast<double>(times.size()), permille(500), permille(990), permille(999)};
}

}  // namespace

TimeSamples::TimeSamples(const Trial& trial)
    : config_(trial.config), reaches_far_tail_(trial.reaches_far_tail), wanted_(idle_samples) {
  if (trial.depth != 0) wanted_ = reaches_far_tail_ ? far_tail_samples : loaded_samples;
}

void TimeSamples::expect_spread() { wanted_ = reaches_far_tail_ ? far_tail_samples : random_samples; }

void TimeSamples::note_command(std::string_view name) {
  if (std::find(commands_seen_.begin(), commands_seen_.end(), name) != commands_seen_.end()) return;
  commands_seen_.push_back(name);
  if (!Distribution::parse(config_.text(fmt::format("firmware.{}.tail", name)), Dimension::time, {}).fixed())
    expect_spread();
}

void TimeSamples::add(Time whole, const std::array<Time, count_of<CommandPhase>>& phases) {
  if (!std::exchange(warm_, true)) return;
  whole_.push_back(whole);
  for (std::size_t i = 0; i < phases.size(); ++i) phases_[i].push_back(phases[i]);
}

Observation TimeSamples::observation() const {
  Observation found{statistics_of(whole_)};
  std::transform(phases_.begin(), phases_.end(), found.phases.begin(), statistics_of);
  for (const std::string_view command : commands_seen_) found.issued.add(command);
  return found;
}

}  // namespace hcasim
