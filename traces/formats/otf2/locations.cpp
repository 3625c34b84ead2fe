#include "traces/formats/otf2/locations.hpp"

#include <utility>

#include "traces/formats/common/mpi.hpp"
#include "traces/limits.hpp"

namespace hcasim::traces {
namespace {

/// No request has this tag. A wait for it only says that its duration was not compute.
constexpr std::uint64_t no_request_tag = 1;

std::uint64_t tag_of_otf2_request(std::uint64_t request) { return request + no_request_tag + 1; }

}  // namespace

void Otf2Locations::set_clock(std::uint64_t ticks_per_second) {
  if (ticks_per_second == 0) throw BadRecord("found a clock of 0 ticks a second, expected more");
  ticks_per_second_ = ticks_per_second;
}

void Otf2Locations::take(const Otf2Event& event) {
  using Kind = Otf2Event::Kind;
  Thread& thread = at(event.location);
  const Stamp now = stamp_of(event.ticks);
  release(thread, now);
  const Stamp since = std::min(thread.blocked_since.value_or(now), now);
  if (event.kind == Kind::enter || thread.blocked_since) thread.blocked_since = now;
  if (event.kind == Kind::leave) thread.blocked_since.reset();
  thread.held_at = now;
  const auto wait_until_now = [&](std::uint64_t tag) {
    emit(thread, since, {.kind = EventKind::wait, .duration = as_duration(now - since), .tag = tag});
  };
  if (event.length > max_io_size)
    emit(thread, now, {.size = event.length});  // Refused here, on its own line.

  switch (event.kind) {
    case Kind::send:
      thread.held = {.direction = Direction::write, .size = event.length};
      break;
    case Kind::isend:
      thread.held = {.direction = Direction::write,
                     .async = true,
                     .size = event.length,
                     .tag = tag_of_otf2_request(event.request)};
      break;
    case Kind::isend_complete:
      wait_until_now(tag_of_otf2_request(event.request));
      break;
    case Kind::receive:
      // A receive is stamped when it completes, and only then is its length known.
      if (since < now) wait_until_now(no_request_tag);
      thread.held = {.direction = Direction::read, .size = event.length};
      break;
    case Kind::collective:
      skip_mpi_call(sink_, MpiCall::collective);
      break;
    case Kind::enter:
    case Kind::leave:
      break;
  }
}

void Otf2Locations::finish() {
  for (auto& [location, thread] : threads_) release(thread, thread.held_at);
}

Otf2Locations::Thread& Otf2Locations::at(std::uint64_t location) {
  const auto found = threads_.find(location);
  if (found != threads_.end()) return found->second;
  if (threads_.size() == max_trace_streams) throw BadRecord("more locations than the limit of 250000");
  // Without definitions: Score-P puts the rank in the low half of a location's number.
  return threads_[location] = {std::to_string(location), std::to_string(location & 0xFFFF'FFFF)};
}

Stamp Otf2Locations::stamp_of(std::uint64_t ticks) {
  if (const std::optional<Time> unit = sink_.recording().input.time_unit) return Stamp{ticks} * unit->ps;
  if (ticks_per_second_ == 0) {
    sink_.warn(
        "no CLOCK_PROPERTIES, so a tick is taken to be 1 ns; use 'otf2-print -A', or give --time-unit");
    ticks_per_second_ = 1'000'000'000;
  }
  return Stamp{ticks} * second.ps / ticks_per_second_;
}

void Otf2Locations::release(Thread& thread, Stamp now) {
  std::optional<Event> held = std::exchange(thread.held, std::nullopt);
  if (!held) return;
  // Outside any call, the time until the next step is compute.
  if (thread.blocked_since) held->duration = as_duration(now - thread.held_at);
  emit(thread, thread.held_at, std::move(*held));
}

void Otf2Locations::emit(const Thread& thread, Stamp stamp, Event event) {
  sink_.emit(stamp,
             {.stream = thread.name, .space = thread.group, .process_id = thread.group, .rank = thread.group},
             std::move(event));
}

}  // namespace hcasim::traces
