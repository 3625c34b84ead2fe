#include "traces/convert.hpp"

#include <fmt/core.h>

#include "traces/native_writer.hpp"

namespace hcasim {

TraceSummary convert_trace(const TraceInput& input, OutputFile& file) {
  TraceSummary summary = summarize_trace(input);
  NativeWriter writer(file, summary.preset, summary.pace);
  for (const std::string& note : summary.notes) writer.note(note);
  if (summary.format != "native") writer.note(fmt::format("converted from {}", summary.format));
  for (const auto& [reason, count] : summary.skipped)
    writer.note(fmt::format("left out {}: {}", reason, count));
  const std::unique_ptr<EventSource> events = open_trace(input);
  for (Event event; events->next(event);) writer.write(event);
  return summary;
}

}  // namespace hcasim
