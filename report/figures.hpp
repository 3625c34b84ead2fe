#pragma once

#include <span>
#include <string>
#include <vector>

#include "studies/verdict.hpp"

// How a mode and its leading figure are written, on the terminal and on the page alike.

namespace hcasim {

/// A mode's label, with "(what-if)" where the card or the protocol does not allow it.
std::string shown_mode(const RunResult& result);
/// The same for the result that has this label.
std::string shown_mode(std::span<const RunResult> results, const std::string& mode);
/// As a clause.
std::string why_what_if(const RunResult& result);
/// "frwr is a what-if: …", once for each mode and reason.
std::vector<std::string> what_if_notes(std::span<const RunResult> results);

/// "MB/s", "mean us" or "run time".
std::string figure_heading(Ranking ranking);
/// A leading figure under that heading.
std::string figure_cell(double figure, Ranking ranking);
/// A cache's misses for each I/O.
std::string misses_cell(const RunResult& result, Counter misses);
/// A part of a program's run time, to as many digits as the whole.
std::string program_time_cell(double microseconds);
/// Jain's index, and the slowest and fastest clients' MB/s. A dash without several clients.
std::string fairness_cell(const RunResult& result);
std::string client_rates_cell(const RunResult& result);
/// Firmware commands of every kind.
std::uint64_t all_commands(const RunResult& result);
/// "27 us of CPU for each I/O", or "in all" if there were only collectives.
std::string cpu_phrase(const RunResult& result);
/// "164 to 735".
std::string range_cell(Interval figures, Ranking ranking);
/// With the unit: "164 to 735 MB/s".
std::string range_text(Interval figures, Ranking ranking);
/// "at 800 MB/s", "at a mean latency of 156 us" or "with a run time of 3.0012 s".
std::string speed_phrase(const RunResult& result, Ranking ranking);

}  // namespace hcasim
