#include "traces/reading/sink.hpp"

#include <fmt/core.h>

#include "base/quantity.hpp"
#include "traces/limits.hpp"

namespace hcasim::traces {
namespace {

void check_range(std::uint64_t start, std::uint64_t size) {
  if (size > max_range_size) throw BadRecord("the range is larger than the limit of 2^57 bytes");
  if (start > ~std::uint64_t{0} - page_size - size) throw BadRecord("the range runs past the last address");
}

}  // namespace

void Recording::skip(std::string_view reason, std::uint64_t count) {
  auto found = report.skipped.find(reason);
  if (found == report.skipped.end()) found = report.skipped.emplace(reason, 0).first;
  found->second += count;
}

void Recording::warn(const Location& where, std::string_view text) {
  constexpr std::size_t most = 20;
  std::vector<std::string>& warnings = report.warnings;
  if (warnings.size() > most) return;
  std::string warning = warnings.size() < most
                            ? fmt::format("{}: {}", where.text(), text)
                            : fmt::format("{}: more warnings are left out", input.shown_name());
  if (std::find(warnings.begin(), warnings.end(), warning) == warnings.end())
    warnings.push_back(std::move(warning));
}

void Sink::emit(Stamp stamp, const Origin& origin, Event&& event) {
  if (event.kind == EventKind::io) {
    if (event.size == 0) return skip("I/Os of no length");
    if (event.size > max_io_size) {
      throw BadRecord(fmt::format("found an I/O of {} bytes, expected at most the limit of {}", event.size,
                                  human_size(max_io_size)));
    }
  }
  check_range(event.address.value_or(VirtualAddress{}).value, event.size);
  check_range(event.new_address.value, event.new_size);
  if (!first_stamp_) first_stamp_ = stamp;
  if (std::max(stamp, *first_stamp_) - std::min(stamp, *first_stamp_) > max_simulated_time.ps) {
    throw BadRecord(
        "the time is further from the first record's than the limit of 100 days; is its unit right?");
  }
  if (!recording_.origins.passes(origin)) {
    if (event.kind == EventKind::io) skip("I/Os left out by a filter");
    return;
  }
  recording_.origins.number(origin, event);
  records_.push({.stamp = stamp, .line = line_, .event = std::move(event)});
}

void Sink::damaged(std::uint64_t line, const std::string& cause) {
  if (!recording_.input.skip_bad_lines) {
    throw InputError({file_.name, line}, cause + " (--skip-bad-lines goes on past such records)");
  }
  skip("damaged records");
  if (!damage_seen_) recording_.warn({file_.name, line}, "damaged records are skipped; the first: " + cause);
  damage_seen_ = true;
}

}  // namespace hcasim::traces
