#include "traces/describe.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>
#include <nlohmann/json.hpp>

#include "base/quantity.hpp"
#include "base/version.hpp"

namespace hcasim {
namespace {

double share_of(std::uint64_t part, std::uint64_t whole) {
  return static_cast<double>(part) / static_cast<double>(whole);
}

double per_second_of(std::uint64_t amount, Time span) { return static_cast<double>(amount) / span.seconds(); }

std::string counted(std::uint64_t count, std::string_view one, std::string_view many) {
  return fmt::format("{} {}", count, count == 1 ? one : many);
}

std::string readable_span(Time span) {
  constexpr double hour = 3600;
  const double seconds = span.seconds();
  if (seconds < hour) return human_time(span.us());
  return seconds < 48 * hour ? fmt::format("{:.1f} hours", seconds / hour)
                             : fmt::format("{:.1f} days", seconds / 24 / hour);
}

std::string describe_buffers(const TraceSummary& summary) {
  const std::uint64_t assumed = summary.ios() - summary.addressed_ios - summary.laid_out_ios;
  if (assumed == summary.ios()) return "not recorded; a replay assumes the preset's layout and reuse";
  std::string text;
  if (summary.has_addresses()) {
    text += fmt::format("{} with an address, of which {:.1f}% reuse a recent buffer; ", summary.addressed_ios,
                        100 * share_of(summary.reusing_ios, summary.addressed_ios));
  }
  if (summary.laid_out_ios > 0) text += fmt::format("{} with a page layout; ", summary.laid_out_ios);
  return text + fmt::format("{} assumed", assumed > 0 ? std::to_string(assumed) : "none");
}

std::string describe_sizes(const TraceSummary& summary) {
  constexpr double bar_width = 40;
  const std::uint64_t most = *std::max_element(summary.size_classes.begin(), summary.size_classes.end());
  std::string text = fmt::format("\n{:>12} {:>10} {:>7}\n", "Size up to", "I/Os", "Share");
  for (std::size_t i = 0; i < summary.size_classes.size(); ++i) {
    const std::uint64_t count = summary.size_classes[i];
    if (count == 0) continue;
    const std::string bar(static_cast<std::size_t>(std::ceil(bar_width * share_of(count, most))), '#');
    text += fmt::format("{:>12} {:>10} {:>6.1f}%  {}\n", human_size(std::uint64_t{1} << i), count,
                        100 * share_of(count, summary.ios()), bar);
  }
  return text;
}

}  // namespace

std::string describe_trace(const std::string& name, const TraceSummary& summary) {
  std::string text = fmt::format("{}: {}", name, summary.format);
  text += summary.files > 1 ? fmt::format(", {} files merged\n\n", summary.files) : "\n\n";
  const auto row = [&](std::string_view label, const std::string& value) {
    text += fmt::format("{:<9} {}\n", label, value);
  };
  const auto amount = [&](std::uint64_t ios, std::uint64_t bytes) {
    return fmt::format("{} ({:.1f}%), {}", ios, 100 * share_of(ios, summary.ios()), human_size(bytes));
  };
  row("I/Os", fmt::format("{} in {} of {}", summary.ios(), counted(summary.streams, "stream", "streams"),
                          counted(summary.processes, "process", "processes")));
  row("Reads", amount(summary.reads, summary.read_bytes));
  row("Writes", amount(summary.writes, summary.write_bytes));
  row("Sizes", fmt::format("{} to {}, mean {}", human_size(summary.smallest_io),
                           human_size(summary.largest_io), human_size(summary.bytes() / summary.ios())));
  row("Span",
      summary.span > Time{} ? readable_span(summary.span) : "none: there are no times, or all are the same");
  if (summary.span > Time{}) {
    row("Rate", fmt::format("{:.6g} I/Os a second, {:.4g} MB/s", per_second_of(summary.ios(), summary.span),
                            per_second_of(summary.bytes(), summary.span) / 1e6));
  }
  if (summary.span >= Time::from_seconds(2)) {
    row("Peak", fmt::format("{} I/Os and {} in one second", summary.busiest_second_ios,
                            human_size(summary.busiest_second_bytes)));
  }
  row("Buffers", describe_buffers(summary));
  if (summary.async_ios + summary.waits > 0) {
    row("Order", fmt::format("{}, {}", counted(summary.async_ios, "asynchronous I/O", "asynchronous I/Os"),
                             counted(summary.waits, "wait", "waits")));
  }
  if (summary.address_space_events + summary.registrations + summary.binds > 0) {
    row("Memory",
        fmt::format("{}, {}, {}",
                    counted(summary.address_space_events, "address-space event", "address-space events"),
                    counted(summary.registrations, "registration", "registrations"),
                    counted(summary.binds, "bind", "binds")));
  }
  row("Defaults", fmt::format("--as {} --pace {}", summary.preset, summary.pace));
  for (const std::string& note : summary.notes) row("Note", note);
  text += describe_sizes(summary);
  if (!summary.skipped.empty()) text += fmt::format("\n{:>12}\n", "Skipped");
  for (const auto& [reason, count] : summary.skipped) text += fmt::format("{:>12} {}\n", count, reason);
  return text;
}

std::string describe_trace_as_json(const std::string& name, const TraceSummary& summary) {
  using Json = nlohmann::ordered_json;
  const bool timed = summary.span > Time{};
  Json sizes = Json::array();
  for (std::size_t i = 0; i < summary.size_classes.size(); ++i) {
    if (summary.size_classes[i] > 0)
      sizes.push_back({{"up_to_bytes", std::uint64_t{1} << i}, {"ios", summary.size_classes[i]}});
  }
  const Json json{
      {"schema", 1},
      {"version", version()},
      {"format", summary.format},
      {"reads", summary.reads},
      {"writes", summary.writes},
      {"read_bytes", summary.read_bytes},
      {"write_bytes", summary.write_bytes},
      {"span_seconds", "SPAN"},
      {"file", name},
      {"files", summary.files},
      {"streams", summary.streams},
      {"processes", summary.processes},
      {"read_share", share_of(summary.reads, summary.ios())},
      {"size_bytes",
       {{"min", summary.smallest_io},
        {"mean", share_of(summary.bytes(), summary.ios())},
        {"max", summary.largest_io}}},
      {"size_classes", sizes},
      {"ios_per_second", timed ? Json(per_second_of(summary.ios(), summary.span)) : Json()},
      {"throughput_mb_s", timed ? Json(per_second_of(summary.bytes(), summary.span) / 1e6) : Json()},
      {"busiest_second", {{"ios", summary.busiest_second_ios}, {"bytes", summary.busiest_second_bytes}}},
      {"buffers",
       {{"ios_with_address", summary.addressed_ios},
        {"ios_with_layout", summary.laid_out_ios},
        {"reuse_share",
         summary.has_addresses() ? Json(share_of(summary.reusing_ios, summary.addressed_ios)) : Json()}}},
      {"async_ios", summary.async_ios},
      {"waits", summary.waits},
      {"address_space_events", summary.address_space_events},
      {"registrations", summary.registrations},
      {"binds", summary.binds},
      {"preset", summary.preset},
      {"pace", summary.pace},
      {"hash", fmt::format("{:016x}", summary.hash)},
      {"skipped", summary.skipped},
      {"warnings", summary.warnings},
      {"notes", summary.notes},
  };
  std::string text = json.dump(2, ' ', false, Json::error_handler_t::replace) + '\n';
  // A double does not hold nine places of a long span, so its digits are written here. No user text is before
  // it.
  constexpr std::string_view placeholder = "\"SPAN\"";
  const std::int64_t nanoseconds = (summary.span.ps + 500) / 1000;
  return text.replace(text.find(placeholder), placeholder.size(),
                      fmt::format("{}.{:09}", nanoseconds / 1'000'000'000, nanoseconds % 1'000'000'000));
}

}  // namespace hcasim
