#include "tests/traces/reading.hpp"

#include <fstream>
#include <sstream>

#include "base/error.hpp"
#include "tests/support/catch.hpp"
#include "tests/support/paths.hpp"
#include "tests/support/scratch.hpp"

namespace hcasim::test {
namespace {

template <typename Read>
auto with_trace_file(std::string_view bytes, TraceInput input, Read read) {
  const Scratch scratch;
  input.path = scratch.write("trace", bytes);
  input.name = "trace";
  return read(input);
}

}  // namespace

std::string fixture_path(std::string_view format) {
  return source_path("tests/traces/fixtures/").append(format);
}

std::string fixture_text(std::string_view format) {
  std::ostringstream text;
  text << std::ifstream(fixture_path(format), std::ios::binary).rdbuf();
  return text.str();
}

void check_fixture_totals(const TraceSummary& summary) {
  CHECK(summary.reads == 2);
  CHECK(summary.writes == 1);
  CHECK(summary.read_bytes == 4096 + 512);
  CHECK(summary.write_bytes == 8192);
  CHECK(summary.span == Time::from_seconds(3));
}

std::vector<Event> events_of(const TraceInput& input) {
  std::vector<Event> events;
  const std::unique_ptr<EventSource> source = open_trace(input);
  for (Event event; source->next(event);) events.push_back(event);
  return events;
}

std::string error_of(const TraceInput& input) {
  try {
    summarize_trace(input);
  } catch (const InputError& error) {
    return error.what();
  }
  return {};
}

TraceSummary summary_of_text(std::string_view bytes, TraceInput options) {
  return with_trace_file(bytes, std::move(options), summarize_trace);
}

std::vector<Event> events_of_text(std::string_view bytes, TraceInput options) {
  return with_trace_file(bytes, std::move(options), events_of);
}

std::string error_of_text(std::string_view bytes, TraceInput options) {
  return with_trace_file(bytes, std::move(options), error_of);
}

std::string replaced(std::string text, std::string_view from, std::string_view to) {
  REQUIRE(text.find(from) != std::string::npos);
  for (std::size_t at = text.find(from); at != std::string::npos; at = text.find(from, at + to.size())) {
    text.replace(at, from.size(), to);
  }
  return text;
}

}  // namespace hcasim::test
