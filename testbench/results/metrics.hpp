#pragma once

#include <vector>

#include "base/probe_listener.hpp"
#include "testbench/results/latency_histogram.hpp"
#include "testbench/results/result.hpp"

namespace hcasim {

/// The I/Os that a measurement will see.
struct MeasuredIos {
  std::uint64_t count = 0;
  std::uint64_t depth = 0;  ///< Of all closed loops together; 0 if the workload sets the pace.
  bool follow_warmup = false;
};

/// Hears the I/Os of every client or rank, and makes the figures that cover them all.
class Metrics final : public ProbeListener {
 public:
  Metrics(Time start, MeasuredIos plan) : start_(start), plan_(plan) {}

  void on_io(const IoRecord& io) override;

  /// `result.nodes` must have been filled. `waited_us` is how long a replayed program waited for its I/O.
  void fill(RunResult& result, Time end, double waited_us) const;

 private:
  void fill_latencies(RunResult& result) const;
  bool is_too_short(const RunResult& result) const;

  Time start_;
  MeasuredIos plan_;
  std::uint64_t ios_ = 0;
  std::uint64_t timed_ios_ = 0;
  std::uint64_t failed_ = 0;
  double in_flight_us_ = 0;  ///< The sum of all latencies.
  std::array<double, count_of<Phase>> phases_ps_{};
  LatencyHistogram latencies_;
  std::vector<IoRecord> samples_;
};

}  // namespace hcasim
