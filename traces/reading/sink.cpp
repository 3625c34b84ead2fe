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

void check_collective_sizes(const CollectiveCall& call) {
  std::uint64_t largest = call.size;
  for (const std::uint64_t size : call.sizes) largest = std::max(largest, size);
  for (const std::uint64_t size : call.receive_sizes) largest = std::max(largest, size);
  if (largest > max_io_size) {
    throw BadRecord(
        fmt::format("found a collective of {} bytes for one rank, expected at most the limit of {}", largest,
                    human_size(max_io_size)));
  }
  for (const std::optional<VirtualAddress>& address : {call.send_address, call.receive_address}) {
    if (address) check_range(address->value, largest * call.members.size());
  }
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
  if (!admit(stamp, origin, event)) return;
  Record record{.stamp = stamp, .line = line_, .event = std::move(event)};
  if (held_.empty()) return records_.push(std::move(record));
  held_.push_back({.record = std::move(record)});
}

Sink::Place Sink::keep_place() {
  held_.push_back({.open = true, .line = line_});
  return {released_ + held_.size() - 1};
}

void Sink::fill(Place place, Stamp stamp, const Origin& origin, Event&& event, Time logged_after) {
  HeldRecord& held = held_.at(place.number - released_);
  held.open = false;  // Even if the event is refused.
  if (admit(stamp, origin, event))
    held.record = {
        .stamp = stamp, .line = held.line, .logged_after = logged_after, .event = std::move(event)};
  release_held();
}

void Sink::give_up(Place place) {
  held_.at(place.number - released_).open = false;
  release_held();
}

bool Sink::holds_too_much() const { return held_.size() * recording_.files.size() > max_held_records; }

bool Sink::is_overdue(Place place) const {
  const std::uint64_t held_after = released_ + held_.size() - place.number;
  return held_after * recording_.files.size() > max_held_records / 2;
}

void Sink::give_up_all_places() {
  for (HeldRecord& held : held_) held.open = false;
  release_held();
}

void Sink::release_held() {
  for (; !held_.empty() && !held_.front().open; ++released_) {
    if (std::optional<Record>& record = held_.front().record) records_.push(std::move(*record));
    held_.pop_front();
  }
}

void Sink::widen_window(std::size_t records) {
  widened_window_ = std::min(records, widest_reorder_window / recording_.files.size());
}

bool Sink::admit(Stamp stamp, const Origin& origin, Event& event) {
  if (event.kind == EventKind::io && event.size == 0 && event.peer) event.kind = EventKind::empty_message;
  if (event.collective) check_collective_sizes(*event.collective);
  if (event.kind == EventKind::io) {
    if (event.size == 0) {
      skip("I/Os of no length");
      return false;
    }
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
    recording_.has_gaps = true;
    return false;
  }
  recording_.origins.number(origin, event);
  if ((!event.peer && !event.collective) || recording_.origins.rank_of(event.process) == origin.world_rank)
    return true;
  skip("peers and collectives of a process that began with another rank");
  recording_.has_gaps = true;
  event.peer.reset();
  event.match = 0;
  return event.kind == EventKind::io;
}

void Sink::skip_possible_io(std::string_view reason, std::string_view advice, std::uint64_t count) {
  if (!recording_.report.skipped.contains(reason))
    recording_.warn({file_.name, line_},
                    fmt::format("{} are not replayed{}{}", reason, advice.empty() ? "" : "; ", advice));
  recording_.skip(reason, count);
}

void Sink::damaged(const Location& where, const std::string& cause) {
  if (!recording_.input.skip_bad_lines) {
    throw InputError(where, cause + " (--skip-bad-lines goes on past such records)");
  }
  skip("damaged records");
  recording_.has_gaps = true;
  if (!damage_seen_) recording_.warn(where, "damaged records are skipped; the first: " + cause);
  damage_seen_ = true;
}

}  // namespace hcasim::traces
