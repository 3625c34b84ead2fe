#include "report/figures.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "report/text_table.hpp"

namespace hcasim {
namespace {

/// A program's own compute is the same under every mode, so what differs may lie in the later digits.
std::string run_time_text(double seconds) {
  constexpr double ten_minutes = 600;
  if (seconds >= ten_minutes) return human_time(seconds * 1e6);
  if (seconds >= 1) return fmt::format("{:#.5g} s", seconds);
  return seconds >= 1e-3 ? fmt::format("{:#.5g} ms", seconds * 1e3) : fmt::format("{:.1f} us", seconds * 1e6);
}

}  // namespace

std::string shown_mode(const RunResult& result) {
  return result.what_if ? result.mode + " (what-if)" : result.mode;
}

std::string shown_mode(std::span<const RunResult> results, const std::string& mode) {
  const auto found = std::find_if(results.begin(), results.end(),
                                  [&](const RunResult& result) { return result.mode == mode; });
  return found == results.end() ? mode : shown_mode(*found);
}

std::string why_what_if(const RunResult& result) {
  // The first release stored no reason, and had no other.
  return result.what_if_reason.empty() ? "it needs hardware that the card lacks" : result.what_if_reason;
}

std::vector<std::string> what_if_notes(std::span<const RunResult> results) {
  std::vector<std::string> notes;
  for (const RunResult& result : results) {
    if (!result.what_if) continue;
    std::string note = fmt::format("{} is a what-if: {}.", result.mode, why_what_if(result));
    if (std::find(notes.begin(), notes.end(), note) == notes.end()) notes.push_back(std::move(note));
  }
  return notes;
}

std::string figure_heading(Ranking ranking) {
  if (ranking == Ranking::throughput) return "MB/s";
  return ranking == Ranking::latency ? "mean us" : "run time";
}

std::string figure_cell(double figure, Ranking ranking) {
  return ranking == Ranking::run_time ? run_time_text(figure) : rounded_number(figure);
}

std::string misses_cell(const RunResult& result, Counter misses) {
  return fmt::format("{:.2f}", result.per_io(result.counter(misses)));
}

std::string program_time_cell(double microseconds) {
  return microseconds == 0 ? "0" : run_time_text(microseconds / 1e6);
}

std::string fairness_cell(const RunResult& result) {
  return result.fairness ? fmt::format("{:.3f}", result.fairness->jain_index) : "-";
}

std::string client_rates_cell(const RunResult& result) {
  if (!result.fairness) return "-";
  return range_cell({result.fairness->slowest_mb_s, result.fairness->fastest_mb_s}, Ranking::throughput);
}

std::uint64_t all_commands(const RunResult& result) {
  std::uint64_t total = 0;
  for (const auto& [name, command] : result.commands) total += command.count;
  return total;
}

std::string cpu_phrase(const RunResult& result) {
  return fmt::format("{} of CPU {}", human_time(result.cpu_us_per_io),
                     result.ios == 0 ? "in all" : "for each I/O");
}

std::string range_cell(Interval figures, Ranking ranking) {
  const auto end = [&](double figure) {
    return ranking == Ranking::run_time ? human_time(figure * 1e6) : rounded_number(figure);
  };
  return end(figures.low) + " to " + end(figures.high);
}

std::string range_text(Interval figures, Ranking ranking) {
  if (ranking == Ranking::latency) return human_time(figures.low) + " to " + human_time(figures.high);
  return range_cell(figures, ranking) + (ranking == Ranking::throughput ? " MB/s" : "");
}

std::string speed_phrase(const RunResult& result, Ranking ranking) {
  if (ranking == Ranking::throughput)
    return fmt::format("at {} MB/s", rounded_number(result.throughput_mb_s));
  if (ranking == Ranking::latency) return "at a mean latency of " + human_time(result.latency_us.mean);
  return "with a run time of " + run_time_text(result.sim_seconds);
}

}  // namespace hcasim
