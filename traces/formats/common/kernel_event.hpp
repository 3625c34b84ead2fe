#pragma once

#include <optional>
#include <string_view>

#include "traces/reading/format.hpp"

namespace hcasim::traces {

/// A line from ftrace, trace-cmd report or perf script: "TASK TIME: [SYSTEM:]NAME: FIELDS".
struct KernelEvent {
  std::string_view task;  ///< With its id, CPU and flags.
  std::string_view time;
  std::string_view name;
  std::string_view fields;
};

std::optional<KernelEvent> to_kernel_event(std::string_view line);

/// A format that takes its I/Os from the events whose names `counts` accepts.
class KernelEventParser : public LineParser {
 public:
  using Counts = bool (*)(std::string_view name);

  KernelEventParser(Sink& sink, Counts counts) : LineParser(sink), counts_(counts) {}

  void parse(std::string_view line) final;
  bool resembles_record(std::string_view line) const final;

 private:
  /// An event that `counts` does not accept, and that is counted as skipped.
  virtual void note_other_event(const KernelEvent& /*event*/) {}
  /// `origin` has the process filled in.
  virtual void parse_event(const KernelEvent& event, Stamp stamp, Origin origin) = 0;
  Stamp stamp_of(std::string_view time);

  Counts counts_;
  bool warned_of_clock_ = false;
};

template <KernelEventParser::Counts CountsEvent>
bool claims_kernel_event(std::string_view line) {
  const std::optional<KernelEvent> event = to_kernel_event(line);
  return event && CountsEvent(event->name);
}

}  // namespace hcasim::traces
