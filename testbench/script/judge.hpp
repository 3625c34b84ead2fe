#pragma once

#include <map>
#include <vector>

#include "testbench/audit/audit.hpp"
#include "testbench/script/transcript.hpp"
#include "testbench/script/verbs/stage.hpp"

namespace hcasim::script {

/// Watches the client while a script runs, and decides its expectations.
class Judge final : public ProbeListener {
 public:
  Judge(const Script& script, Stage& stage, const Audit& audit);

  void on_command(const CommandRecord& command) override;

  /// Notes what later expectations count from.
  void before_step(StepId id, Time now);
  /// Adds the commands and the audit's findings since the last call.
  void after_step(StepRecord& record, Time now);
  /// `records` are those of the earlier steps.
  void decide(StepId id, std::span<const StepRecord> records, Time now, StepRecord& record) const;

 private:
  double read(const Measure& measure, Time now) const;

  const Script& script_;
  Stage& stage_;
  const Audit& audit_;
  std::map<std::string_view, std::uint64_t> command_counts_;
  std::uint64_t commands_ = 0;
  std::vector<StepCommands> step_commands_;
  Safety reported_;
  /// For each step, the expectations that count from it; and for each of those, the reading that it counts
  /// from.
  std::multimap<StepId, StepId> counted_from_;
  std::vector<double> origins_;
};

}  // namespace hcasim::script
