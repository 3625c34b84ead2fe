#include <fmt/core.h>

#include <algorithm>
#include <cmath>

#include "base/quantity.hpp"
#include "base/text.hpp"
#include "report/trace_output.hpp"

namespace hcasim {
namespace {

std::string count_and_noun(std::uint64_t count, std::string_view one, std::string_view many) {
  return fmt::format("{} {}", count, count == 1 ? one : many);
}

std::string readable_span(Time span) {
  constexpr double hour = 3600;
  const double seconds = span.seconds();
  if (seconds < hour) return human_time(span.us());
  return seconds < 48 * hour ? fmt::format("{:.1f} hours", seconds / hour)
                             : fmt::format("{:.1f} days", seconds / 24 / hour);
}

std::string trace_buffers_text(const TraceSummary& summary) {
  const std::uint64_t assumed = summary.ios() - summary.addressed_ios - summary.laid_out_ios;
  if (assumed == summary.ios()) return "not recorded; a replay assumes the preset's layout and reuse";
  std::string text;
  if (summary.has_addresses()) {
    text += fmt::format("{} with an address, of which {:.1f}% reuse a recent buffer; ", summary.addressed_ios,
                        100 * summary.reuse_share());
  }
  if (summary.laid_out_ios > 0) text += fmt::format("{} with a page layout; ", summary.laid_out_ios);
  return text + fmt::format("{} assumed", assumed > 0 ? std::to_string(assumed) : "none");
}

std::string trace_sizes_text(const TraceSummary& summary) {
  constexpr double bar_width = 40;
  const auto most =
      static_cast<double>(*std::max_element(summary.size_classes.begin(), summary.size_classes.end()));
  std::string text = fmt::format("\n{:>12} {:>10} {:>7}\n", "Size up to", "I/Os", "Share");
  for (std::size_t i = 0; i < summary.size_classes.size(); ++i) {
    const std::uint64_t count = summary.size_classes[i];
    if (count == 0) continue;
    const std::string bar(
        static_cast<std::size_t>(std::ceil(bar_width * (static_cast<double>(count) / most))), '#');
    text += fmt::format("{:>12} {:>10} {:>6.1f}%  {}\n", human_size(std::uint64_t{1} << i), count,
                        100 * summary.per_io(count), bar);
  }
  return text;
}

std::string trace_row(std::string_view label, const std::string& value) {
  return fmt::format("{:<9} {}\n", label, value);
}

std::string trace_io_rows(const TraceSummary& summary) {
  std::string text;
  const auto row = [&](std::string_view label, const std::string& value) { text += trace_row(label, value); };
  const auto amount = [&](std::uint64_t ios, std::uint64_t bytes) {
    return fmt::format("{} ({:.1f}%), {}", ios, 100 * summary.per_io(ios), human_size(bytes));
  };
  row("Reads", amount(summary.reads, summary.read_bytes));
  row("Writes", amount(summary.writes, summary.write_bytes));
  row("Sizes", fmt::format("{} to {}, mean {}", human_size(summary.smallest_io),
                           human_size(summary.largest_io), human_size(summary.bytes() / summary.ios())));
  row("Span",
      summary.span > Time{} ? readable_span(summary.span) : "none: there are no times, or all are the same");
  if (summary.span > Time{}) {
    row("Rate", fmt::format("{:.6g} I/Os a second, {:.4g} MB/s", summary.per_second(summary.ios()),
                            summary.per_second(summary.bytes()) / 1e6));
  }
  if (summary.span >= Time::from_seconds(2)) {
    row("Peak", fmt::format("{} I/Os and {} in one second", summary.busiest_second_ios,
                            human_size(summary.busiest_second_bytes)));
  }
  row("Buffers", trace_buffers_text(summary));
  return text;
}

std::string trace_rank_rows(const RanksSummary& ranks) {
  std::string text =
      trace_row("Ranks", fmt::format("{} in the world; messages between {}, of up to {}", ranks.world_size,
                                     count_and_noun(ranks.pairs.size(), "pair", "pairs"),
                                     human_size(ranks.largest_message)));
  std::vector<std::string> calls;
  calls.reserve(ranks.collectives.size());
  for (const auto& [op, count] : ranks.collectives)
    calls.push_back(fmt::format("{} {}", count, collective_name(op)));
  std::vector<std::string> beside_ios;
  if (!calls.empty()) {
    beside_ios.push_back(
        fmt::format("{} ({})", count_and_noun(ranks.all_collectives(), "collective call", "collective calls"),
                    join(calls, ", ")));
  }
  if (ranks.empty_messages > 0)
    beside_ios.push_back(
        count_and_noun(ranks.empty_messages, "empty send or receive", "empty sends and receives"));
  if (!beside_ios.empty()) text += trace_row("Not I/Os", join(beside_ios, ", "));
  if (!ranks.can_talk())
    return text + trace_row("Replay", "against an always-ready peer. " + ranks.why_not_talking);
  if (ranks.unmatched == 0) return text + trace_row("Replay", "the ranks talk to each other");
  return text + trace_row("Replay", fmt::format("the ranks talk to each other, but {} no other end",
                                                count_and_noun(ranks.unmatched, "message or collective has",
                                                               "messages or collectives have")));
}

}  // namespace

std::string trace_text(const std::string& name, const TraceSummary& summary) {
  std::string text = fmt::format("{}: {}", name, summary.format);
  text += summary.files > 1 ? fmt::format(", {} files merged\n\n", summary.files) : "\n\n";
  const auto row = [&](std::string_view label, const std::string& value) { text += trace_row(label, value); };
  row("I/Os",
      fmt::format("{} in {} of {}", summary.ios(), count_and_noun(summary.streams, "stream", "streams"),
                  count_and_noun(summary.processes, "process", "processes")));
  if (summary.ios() > 0) text += trace_io_rows(summary);
  if (summary.ranks.world_size > 0) text += trace_rank_rows(summary.ranks);
  if (summary.async_ios + summary.waits > 0) {
    row("Order",
        fmt::format("{}, {}", count_and_noun(summary.async_ios, "asynchronous I/O", "asynchronous I/Os"),
                    count_and_noun(summary.waits, "wait", "waits")));
  }
  if (summary.address_space_events + summary.registrations + summary.binds > 0) {
    row("Memory", fmt::format("{}, {}, {}",
                              count_and_noun(summary.address_space_events, "address-space event",
                                             "address-space events"),
                              count_and_noun(summary.registrations, "registration", "registrations"),
                              count_and_noun(summary.binds, "bind", "binds")));
  }
  row("Defaults", fmt::format("--as {} --pace {}", summary.preset, summary.pace));
  for (const std::string& note : summary.notes) row("Note", note);
  if (summary.ios() > 0) text += trace_sizes_text(summary);
  if (!summary.skipped.empty()) text += fmt::format("\n{:>12}\n", "Skipped");
  for (const auto& [reason, count] : summary.skipped) text += fmt::format("{:>12} {}\n", count, reason);
  return text;
}

}  // namespace hcasim
