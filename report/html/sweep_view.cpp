#include <algorithm>
#include <cmath>
#include <limits>

#include "report/findings.hpp"
#include "report/html/sweep_figures.hpp"

namespace hcasim::html {
namespace {

constexpr double no_value = std::numeric_limits<double>::quiet_NaN();

std::vector<SweptMetric> swept_metrics() {
  using R = const RunResult&;
  return {
      {"Throughput", "MB/s", false, [](R r) { return r.throughput_mb_s; }},
      {"Mean latency", "µs", true, [](R r) { return r.latency_us.mean; }},
      {"99th percentile of latency", "µs", true, [](R r) { return r.latency_us.p99; }},
      {"Client CPU for each I/O", "µs", true, [](R r) { return r.cpu_us_per_io; }},
      {"MTT cache hits", "%", false,
       [](R r) { return 100 * r.hit_rate(Counter::mtt_hits, Counter::mtt_misses).value_or(no_value); }},
      {"MPT cache hits", "%", false,
       [](R r) { return 100 * r.hit_rate(Counter::mpt_hits, Counter::mpt_misses).value_or(no_value); }},
      {"Firmware commands", "per I/O", false, [](R r) { return r.commands_per_io(); }},
      {"Longest linger of a key", "ms", false, [](R r) { return r.safety.linger_us_max / 1000; }},
      {"Most memory pinned", "MiB", true, [](R r) { return static_cast<double>(r.pinned_bytes_max) / mib; }},
      {"Neighbour slowed", "%", false,
       [](R r) { return r.background ? 100 * r.background->slowdown : no_value; }},
  };
}

}  // namespace

double SweptMetric::at(const SweepPoint& point, const SweptMode& mode) const {
  const RunResult* result = result_under(point, mode.mode);
  return result == nullptr || result->failed_ios != 0 ? no_value : of(*result);
}

SweepView::SweepView(const SweepResult& result)
    : sweep(result),
      metrics(swept_metrics()),
      safe_title("Fastest with " + (result.terms.empty() ? "nothing left exposed" : result.terms)) {
  ModeColours colours;
  for (const std::string& name : sweep.modes) {
    SweptMode& mode = modes.emplace_back(SweptMode{name, name, colours.of(name)});
    for (const SweepPoint& point : sweep.points) {
      const RunResult* run = result_under(point, name);
      if (run != nullptr && run->what_if) mode = {name, shown_mode(*run), mode.colour, true};
    }
  }
  if (sweep.points.front().ranking == Ranking::latency) std::swap(metrics[0], metrics[1]);
  std::erase_if(metrics, [&](const SweptMetric& metric) {
    return std::none_of(sweep.points.begin(), sweep.points.end(), [&](const SweepPoint& point) {
      return std::any_of(modes.begin(), modes.end(),
                         [&](const SweptMode& mode) { return std::abs(metric.at(point, mode)) > 0; });
    });
  });
}

const SweptMode& SweepView::mode_named(const std::string& mode) const {
  static const SweptMode none{"", "no mode", {0xe5e7eb}};
  const auto found =
      std::find_if(modes.begin(), modes.end(), [&](const SweptMode& known) { return known.mode == mode; });
  return found == modes.end() ? none : *found;
}

Markup SweepView::legend() const {
  Markup keys;
  for (const SweptMode& mode : modes) keys += keyed(mode.colour, mode.label, mode.what_if);
  return box("legend", keys);
}

}  // namespace hcasim::html
