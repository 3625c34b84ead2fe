// Reads its input as the format that HCASIM_FUZZ_FORMAT names, or as whatever is detected. Any input must be
// refused with an InputError, or give events in order that survive a trip through the native format.

#include <sys/mman.h>
#include <unistd.h>

#include <cstdlib>
#include <filesystem>

#include "base/error.hpp"
#include "traces/convert.hpp"

namespace hcasim {
namespace {

std::string file_in_memory(const std::uint8_t* data, std::size_t size) {
  static const int descriptor = memfd_create("trace", 0);
  invariant(ftruncate(descriptor, 0) == 0 && pwrite(descriptor, data, size, 0) == static_cast<ssize_t>(size),
            "cannot write to memory");
  return "/proc/self/fd/" + std::to_string(descriptor);
}

void check_events(const TraceInput& input) {
  Time now;
  const std::unique_ptr<EventSource> events = open_trace(input);
  for (Event event; events->next(event); now = event.time) {
    invariant(event.time >= now && event.time <= max_simulated_time && event.duration >= Time{},
              "a time is wrong");
    invariant(event.kind != EventKind::io || (event.size > 0 && event.size <= max_io_size),
              "a size is wrong");
    invariant((event.kind == EventKind::collective) == static_cast<bool>(event.collective),
              "a collective is wrong");
    invariant(event.kind != EventKind::empty_message || event.peer, "an empty message has no peer");
  }
}

void check_conversion(const TraceInput& input) {
  OutputFile file(std::filesystem::temp_directory_path() / ("hcasim-fuzz-" + std::to_string(getpid())));
  const TraceSummary summary = convert_trace(input, file);
  file.commit();
  // Only processes that share a rank lose their peers.
  const bool shares_rank = summary.ranks.why_not_talking.find("two processes") != std::string::npos;
  invariant(shares_rank || summarize_trace({.path = file.path()}).hash == summary.hash,
            "converting changed the events");
  std::filesystem::remove(file.path());
}

void fuzz_trace(const std::uint8_t* data, std::size_t size) {
  const char* format = std::getenv("HCASIM_FUZZ_FORMAT");
  TraceInput input{.path = file_in_memory(data, size),
                   .format = format != nullptr ? format : "",
                   .skip_bad_lines = size % 4 != 0};
  // Some readers look at process names only for a filter.
  if (size % 16 == 1) input.processes = {"700", "10", "0", "41"};
  try {
    summarize_trace(input);
  } catch (const InputError&) {
    return;
  }
  // These cost several passes, so only some inputs get them.
  if (size % 8 != 2) return;
  check_events(input);
  check_conversion(input);
}

}  // namespace
}  // namespace hcasim

// NOLINTNEXTLINE(readability-identifier-naming): libFuzzer's name
extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) {
  hcasim::fuzz_trace(data, size);
  return 0;
}
