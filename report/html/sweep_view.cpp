#include <algorithm>
#include <cmath>
#include <limits>

#include "report/findings.hpp"
#include "report/html/sweep_figures.hpp"
#include "report/node_figures.hpp"

namespace hcasim::html {
namespace {

constexpr double no_value = std::numeric_limits<double>::quiet_NaN();

template <Counter Misses>
double server_misses(const RunResult& result) {
  const NodeResult* server = server_of(result);
  return server == nullptr ? no_value : result.per_io(server->counter(Misses));
}

double server_commands(const RunResult& result) {
  const NodeResult* server = server_of(result);
  return server == nullptr ? no_value : figures_of(*server).commands_per_io();
}

template <double RankResult::* Part>
double last_rank_seconds(const RunResult& result) {
  return result.ranks.empty() ? no_value : last_rank(result)->*Part / 1e6;
}

std::vector<SweptMetric> swept_metrics(Ranking ranking) {
  using R = const RunResult&;
  std::vector<SweptMetric> metrics{
      {"Throughput", "MB/s", false, [](R r) { return r.throughput_mb_s; }},
      {"Mean latency", "µs", true, [](R r) { return r.latency_us.mean; }},
      {"99th percentile of latency", "µs", true, [](R r) { return r.latency_us.p99; }},
      {"Client CPU for each I/O", "µs", true, [](R r) { return r.cpu_us_per_io; }},
      {"MTT cache hits", "%", false,
       [](R r) { return 100 * r.hit_rate(Counter::mtt_hits, Counter::mtt_misses).value_or(no_value); }},
      {"MPT cache hits", "%", false,
       [](R r) { return 100 * r.hit_rate(Counter::mpt_hits, Counter::mpt_misses).value_or(no_value); }},
      {"MTT cache misses", "per I/O", false, [](R r) { return r.per_io(r.counter(Counter::mtt_misses)); }},
      {"MPT cache misses", "per I/O", false, [](R r) { return r.per_io(r.counter(Counter::mpt_misses)); }},
      {"Firmware commands", "per I/O", false, [](R r) { return r.commands_per_io(); }},
      {"Longest linger of a key", "ms", false, [](R r) { return r.safety.linger_us_max / 1000; }},
      {"Most memory pinned", "MiB", true, [](R r) { return static_cast<double>(r.pinned_bytes_max) / mib; }},
      {"Neighbour slowed", "%", false,
       [](R r) { return r.background ? 100 * r.background->slowdown : no_value; }},
      {"Fairness between clients", "Jain's index", false,
       [](R r) { return r.fairness ? r.fairness->jain_index : no_value; }},
      {"The server's MTT cache misses", "per I/O", false, server_misses<Counter::mtt_misses>},
      {"The server's MPT cache misses", "per I/O", false, server_misses<Counter::mpt_misses>},
      {"The server's firmware commands", "per I/O", false, server_commands},
      {"The last rank's waiting", "s", true, last_rank_seconds<&RankResult::waiting_us>},
      {"The last rank's registration", "s", true, last_rank_seconds<&RankResult::registration_us>},
  };
  if (ranking == Ranking::latency) std::swap(metrics[0], metrics[1]);
  if (ranking == Ranking::run_time)
    metrics.insert(metrics.begin(), {"Run time", "s", true, [](R r) { return r.sim_seconds; }});
  return metrics;
}

}  // namespace

double SweptMetric::at(const SweepPoint& point, const SweptMode& mode) const {
  const RunResult* result = result_under(point, mode.mode);
  return result == nullptr || result->failed_ios != 0 ? no_value : of(*result);
}

SweepView::SweepView(const SweepResult& result)
    : sweep(result), metrics(swept_metrics(result.points.front().ranking)), contests(sweep_contests(result)) {
  ModeColours colours;
  for (const std::string& name : sweep.modes) {
    bool ever_real = false;
    bool ever_what_if = false;
    for (const SweepPoint& point : sweep.points) {
      const RunResult* run = result_under(point, name);
      ever_real = ever_real || (run != nullptr && !run->what_if);
      ever_what_if = ever_what_if || (run != nullptr && run->what_if);
    }
    const std::string mark = ever_real ? " (what-if at some points)" : " (what-if)";
    modes.push_back({name, ever_what_if ? name + mark : name, colours.of(name), ever_what_if});
  }
  std::erase_if(metrics, [&](const SweptMetric& metric) {
    return std::none_of(sweep.points.begin(), sweep.points.end(), [&](const SweepPoint& point) {
      return std::any_of(modes.begin(), modes.end(),
                         [&](const SweptMode& mode) { return std::abs(metric.at(point, mode)) > 0; });
    });
  });
}

SweptMode SweepView::winner_at(const SweepPoint& point, const SweepContest& contest) const {
  constexpr Colour grey{0xe5e7eb};
  SweptMode winner{sole_leader(point.*contest.leaders), leaders_text(point, contest), grey};
  for (const SweptMode& known : modes) {
    if (known.mode == winner.mode) winner.colour = known.colour;
  }
  if (const RunResult* run = result_under(point, winner.mode)) winner.what_if = run->what_if;
  return winner;
}

Markup SweepView::legend() const {
  Markup keys;
  for (const SweptMode& mode : modes) keys += keyed(mode.colour, mode.label, mode.what_if);
  return box("legend", keys);
}

}  // namespace hcasim::html
