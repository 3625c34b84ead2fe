#include "report/script_text.hpp"

#include <fmt/core.h>

#include "base/quantity.hpp"
#include "base/text.hpp"
#include "report/text_table.hpp"

namespace hcasim {
namespace {

using script::StepRecord;
using script::Transcript;

std::string counted_noun(std::uint64_t count, std::string_view one, std::string_view many) {
  return fmt::format("{} {}", count, count == 1 ? one : many);
}

std::vector<std::string> audit_alarms(std::uint64_t violations, std::uint64_t wrong_page_accesses) {
  std::vector<std::string> alarms;
  if (violations != 0) alarms.push_back(counted_noun(violations, "access", "accesses") + " after revocation");
  if (wrong_page_accesses != 0)
    alarms.push_back(counted_noun(wrong_page_accesses, "access", "accesses") + " to the wrong pages");
  return alarms;
}

std::string step_outcome(const StepRecord& step) {
  if (step.expectation) return fmt::format("{} {}", step.failed ? "FAILED: found" : "met:", step.detail);
  std::vector<std::string> parts;
  if (!step.status.empty() && step.status != "ok")
    parts.push_back(step.failed ? fmt::format("FAILED: {}, which no line expects", step.status)
                                : step.status);
  if (!step.detail.empty()) parts.push_back(step.detail);
  std::vector<std::string> commands;
  commands.reserve(step.commands.size());
  for (const script::StepCommands& command : step.commands) {
    commands.push_back(command.count == 1 ? command.name
                                          : fmt::format("{} x{}", command.name, command.count));
  }
  if (!commands.empty()) parts.push_back(join(commands, ", "));
  for (const std::string& alarm : audit_alarms(step.violations, step.wrong_page_accesses))
    parts.push_back("audit: " + alarm);
  return join(parts, "; ");
}

bool is_routine(const StepRecord& step) {
  return step.pass > 1 && step.pass < step.passes && !step.failed && step.violations == 0 &&
         step.wrong_page_accesses == 0;
}

std::string step_table(const Transcript& transcript) {
  TextTable table("rrrll");
  table.add({"line", "at us", "took us", "step", "outcome and firmware commands"});
  std::uint64_t left_out = 0;
  const auto close_gap = [&] {
    if (left_out != 0)
      table.add(
          {"", "", "", fmt::format("... {} ...", counted_noun(left_out, "more step", "more steps")), ""});
    left_out = 0;
  };
  for (const StepRecord& step : transcript.steps) {
    if (is_routine(step)) {
      ++left_out;
      continue;
    }
    close_gap();
    const auto time = [&](double us) {
      return step.status.empty() ? std::string() : fmt::format("{:.1f}", us);
    };
    table.add(
        {std::to_string(step.line), time(step.at_us), time(step.elapsed_us), step.text, step_outcome(step)});
  }
  close_gap();
  return table.text();
}

std::string script_heading(const Transcript& transcript) {
  std::string text = fmt::format("{} on {}{}, in {}", transcript.file, transcript.config,
                                 transcript.what_if ? " (what-if hardware)" : "",
                                 transcript.user_space ? "user space" : "the kernel");
  return transcript.set.empty() ? text : fmt::format("{}, with {}", text, join(transcript.set, " "));
}

std::string script_verdict(const Transcript& transcript) {
  std::vector<std::string> lines;
  for (const StepRecord& step : transcript.steps) {
    if (!step.failed) continue;
    lines.push_back(fmt::format("{}:{}: {}{}: {} {}", transcript.file, step.line, step.text,
                                step.pass != 0 ? fmt::format(" (pass {})", step.pass) : "",
                                step.expectation ? "found" : "ended with",
                                step.expectation ? step.detail : step.status));
  }
  if (!transcript.stopped.empty()) lines.push_back(transcript.stopped);
  const std::string failures = transcript.failures() == 0
                                   ? "stopped early"
                                   : counted_noun(transcript.failures(), "failure", "failures");
  lines.push_back(transcript.passed()
                      ? fmt::format("Passed: {} met in {}.",
                                    counted_noun(transcript.expectations(), "expectation", "expectations"),
                                    human_time(transcript.elapsed_us))
                      : fmt::format("FAILED: {}.", failures));
  return join(lines, "\n");
}

}  // namespace

std::string script_text(const Transcript& transcript) {
  const std::vector<std::string> alarms =
      audit_alarms(transcript.safety.violations, transcript.safety.wrong_page_accesses);
  const std::string audit =
      alarms.empty() ? "no access after revocation, and none to the wrong pages" : join(alarms, ", and ");
  return fmt::format("{}\n\n{}\nAudit: {}.\n{}\n", script_heading(transcript), step_table(transcript), audit,
                     script_verdict(transcript));
}

}  // namespace hcasim
