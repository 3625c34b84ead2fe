#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "traces/trace.hpp"

namespace hcasim::test {

/// The file of that format in `fixtures/`. Each holds a read of 4096 bytes, a write of 8192 one second later
/// and a read of 512 two seconds after that, among the things that its format must pass over.
std::string fixture_path(std::string_view format);
std::string fixture_text(std::string_view format);
void check_fixture_totals(const TraceSummary& summary);

std::vector<Event> events_of(const TraceInput& input);
/// The message of the InputError that reading it throws; empty if it throws none.
std::string error_of(const TraceInput& input);

// The same for a file called `trace` that holds `bytes`.
TraceSummary summary_of_text(std::string_view bytes, TraceInput options = {});
std::vector<Event> events_of_text(std::string_view bytes, TraceInput options = {});
std::string error_of_text(std::string_view bytes, TraceInput options = {});

std::string replaced(std::string text, std::string_view from, std::string_view to);

}  // namespace hcasim::test
