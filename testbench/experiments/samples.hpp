#pragma once

#include <vector>

#include "base/probe_listener.hpp"
#include "testbench/experiments/experiment.hpp"

namespace hcasim {

/// The times that an experiment has taken so far. It decides how many are enough.
class TimeSamples {
 public:
  explicit TimeSamples(const Trial& trial);

  /// What is timed varies at random, so many more samples are needed.
  void expect_spread();

  /// A command ran inside a timed call. If its cost is random, many more samples are needed.
  void note_command(std::string_view name);
  /// The first sample meets cold caches, and is dropped.
  void add(Time whole, const std::array<Time, count_of<CommandPhase>>& phases = {});
  bool enough() const { return whole_.size() >= wanted_; }
  Observation observation() const;

 private:
  const Config& config_;
  bool reaches_far_tail_;
  std::size_t wanted_;
  bool warm_ = false;
  std::vector<std::string_view> commands_seen_;
  std::vector<Time> whole_;
  std::array<std::vector<Time>, count_of<CommandPhase>> phases_;
};

}  // namespace hcasim
