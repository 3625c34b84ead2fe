#include "testbench/script/judge.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "testbench/script/verbs/contents.hpp"

namespace hcasim::script {
namespace {

/// Bring-up's rings and keys are left out of the tables' levels, but what the caches hold is told whole.
bool counts_from_zero(const Measure& measure) {
  const auto gauge = static_cast<Gauge>(measure.index);
  return measure.source == Measure::Source::gauge &&
         (gauge == Gauge::mpt_cache_lines || gauge == Gauge::mtt_cache_lines);
}

}  // namespace

Judge::Judge(const Script& script, Stage& stage, const Audit& audit)
    : script_(script), stage_(stage), audit_(audit), origins_(script.steps.size()) {
  for (StepId id = 0; id < script.steps.size(); ++id) {
    const Expectation& expectation = script.steps[id].expectation;
    if (expectation.measure != nullptr && !counts_from_zero(*expectation.measure))
      counted_from_.emplace(expectation.since, id);
  }
  stage.client.platform.probe().listen(*this);
}

void Judge::on_command(const CommandRecord& command) {
  ++commands_;
  ++command_counts_[command.name];
  auto known = std::find_if(step_commands_.begin(), step_commands_.end(),
                            [&](const StepCommands& kept) { return kept.name == command.name; });
  if (known == step_commands_.end()) known = step_commands_.insert(known, {std::string(command.name)});
  ++known->count;
  known->total_us += command.total.us();
}

void Judge::before_step(StepId id, Time now) {
  const auto [first, end] = counted_from_.equal_range(id);
  for (auto entry = first; entry != end; ++entry)
    origins_[entry->second] = read(*script_.steps[entry->second].expectation.measure, now);
}

void Judge::after_step(StepRecord& record, Time now) {
  record.commands = std::exchange(step_commands_, {});
  const Safety earlier = std::exchange(reported_, audit_.findings(now));
  record.violations = reported_.violations - earlier.violations;
  record.wrong_page_accesses = reported_.wrong_page_accesses - earlier.wrong_page_accesses;
}

double Judge::read(const Measure& measure, Time now) const {
  const Probe& probe = stage_.client.platform.probe();
  const auto number = [](auto value) { return static_cast<double>(value); };
  switch (measure.source) {
    case Measure::Source::elapsed:
      return number(now.ps);
    case Measure::Source::commands:
      return number(commands_);
    case Measure::Source::command:
      return command_counts_.contains(measure.name) ? number(command_counts_.at(measure.name)) : 0;
    case Measure::Source::counter:
      return number(probe.counted(static_cast<Counter>(measure.index)));
    case Measure::Source::gauge:
      return number(probe.level(static_cast<Gauge>(measure.index)));
    case Measure::Source::mpt_entries:
      return stage_.client.driver.allocations().mpt_entries;
    case Measure::Source::violations:
      return number(audit_.findings(now).violations);
    case Measure::Source::wrong_page_accesses:
      return number(audit_.findings(now).wrong_page_accesses);
    case Measure::Source::excess_bytes:
      return number(audit_.findings(now).excess_bytes_max);
    case Measure::Source::linger:
      break;
  }
  return number(Time::from_ps(audit_.findings(now).linger_us_max * 1e6).ps);
}

void Judge::decide(StepId id, std::span<const StepRecord> records, Time now, StepRecord& record) const {
  const Step& step = script_.steps[id];
  const Expectation& expectation = step.expectation;
  const bool wants_equal = expectation.relation == Relation::equal;
  bool met = false;
  if (step.verb == Verb::expect_status) {
    record.detail = records[expectation.since].status;
    // A flushed WQE is one way of finding the connection gone.
    const bool flushed = record.detail == completion_status(raw(Syndrome::flushed));
    met = (record.detail == expectation.status || (flushed && expectation.status == status_disconnected)) ==
          wants_equal;
  } else if (step.verb == Verb::expect_data) {
    const Contents contents = contents_of(stage_, stage_.get<Memory>(step.objects[0]));
    const bool occurs = contents.values.test(step.value(Field::byte));
    record.detail = contents.text();
    met = contents.mapped && (wants_equal ? occurs && contents.values.count() == 1 : !occurs);
  } else if (step.verb == Verb::expect_key) {
    const std::vector<Chunk>& a = stage_.advert(step.objects[0]).chunks;
    const std::vector<Chunk>& b = stage_.advert(step.objects[1]).chunks;
    const bool both = !a.empty() && !b.empty();
    record.detail = both ? fmt::format("{:#x} and {:#x}", a.front().key.value, b.front().key.value)
                         : "a request that has no key";
    met = both && (a.front().key == b.front().key) == wants_equal;
  } else {
    const double found = read(*expectation.measure, now) - origins_[id];
    record.detail = format_quantity({found}, expectation.measure->dimension, 6);
    met = relation_holds(expectation.relation, found, expectation.value);
  }
  record.failed = !met;
}

}  // namespace hcasim::script
