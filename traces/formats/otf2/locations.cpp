#include "traces/formats/otf2/locations.hpp"

#include <utility>

#include "traces/formats/mpi_calls/call.hpp"
#include "traces/limits.hpp"

namespace hcasim::traces {
namespace {

/// No request has this tag. A wait for it only says that its duration was not compute.
constexpr std::uint64_t no_request_tag = 1;

constexpr std::uint64_t exchange_tag = 2;  ///< Of the send in MPI_Sendrecv.
/// A blocking collective has none.
constexpr std::uint64_t blocking_tag = 0;

std::uint64_t tag_of_otf2_request(std::uint64_t request) { return request + exchange_tag + 1; }

}  // namespace

void Otf2Locations::set_clock(std::uint64_t ticks_per_second) {
  if (ticks_per_second == 0) throw BadRecord("found a clock of 0 ticks a second, expected more");
  ticks_per_second_ = ticks_per_second;
}

void Otf2Locations::take(const Otf2Event& event) {
  using Kind = Otf2Event::Kind;
  if (sink_.holds_too_much()) give_up_overdue();
  Thread& thread = at(event.location);
  const Stamp now = stamp_of(event.ticks);
  // A send and a receive in one call overlap.
  const bool exchanges = event.kind == Kind::receive && thread.blocked_since && thread.held &&
                         thread.held->direction == Direction::write && !thread.held->async;
  if (exchanges) {
    thread.held->async = true;
    thread.held->tag = exchange_tag;
  }
  release(thread, now);
  thread.exchanging = exchanges;
  const Stamp since = std::min(thread.blocked_since.value_or(now), now);
  if (event.kind == Kind::enter || thread.blocked_since) thread.blocked_since = now;
  if (event.kind == Kind::leave) thread.blocked_since.reset();
  thread.held_at = now;
  if (event.length > max_io_size)
    sink_.emit(now, thread.origin(), {.size = event.length});  // Refused here, on its own line.
  step(thread, event, since, now);
}

void Otf2Locations::step(Thread& thread, const Otf2Event& event, Stamp since, Stamp now) {
  using Kind = Otf2Event::Kind;
  const std::uint64_t tag = tag_of_otf2_request(event.request);
  switch (event.kind) {
    case Kind::send:
    case Kind::isend:
      thread.held = message_of(thread, event, Direction::write, event.kind == Kind::isend ? tag : 0);
      return;
    case Kind::isend_complete:
      return emit_wait(thread, tag, since, now);
    case Kind::receive:
    case Kind::irecv:
      return end_receive(thread, event, since, now);
    case Kind::irecv_request:
    case Kind::icollective_request:
      return begin(thread, tag, now);
    case Kind::collective_begin:
      return begin(thread, blocking_tag, now);
    case Kind::collective_end:
    case Kind::icollective_complete:
      return end_collective(thread, event, since, now);
    case Kind::cancelled:
      sink_.skip("cancelled requests");
      if (!thread.beginnings.contains(tag)) sink_.recording().has_gaps = true;  // A send, which stays.
      return abandon(thread, tag);
    case Kind::enter:
    case Kind::leave:
      return;
  }
}

Event Otf2Locations::message_of(const Thread& thread, const Otf2Event& event, Direction direction,
                                std::uint64_t tag) const {
  Event io{.direction = direction,
           .async = tag != 0,
           .size = event.length,
           .tag = tag,
           .peer = partner_of(thread, event)};
  if (io.peer)
    io.match = ranks_.communicator(event.communicator.value(), thread.rank.value()).match(event.tag);
  return io;
}

std::optional<Rank> Otf2Locations::partner_of(const Thread& thread, const Otf2Event& event) const {
  if (!thread.rank || !event.communicator || !event.partner) return std::nullopt;
  const std::optional<Rank> defined = ranks_.world_rank(*event.communicator, *thread.rank, *event.partner);
  return defined || !event.partner_location ? defined : ranks_.rank_of(*event.partner_location);
}

void Otf2Locations::begin(Thread& thread, std::uint64_t tag, Stamp now) {
  abandon(thread, tag);
  thread.beginnings[tag] = {sink_.keep_place(), now};
}

void Otf2Locations::abandon(Thread& thread, std::uint64_t tag) {
  if (const auto begun = thread.beginnings.extract(tag)) sink_.give_up(begun.mapped().place);
}

void Otf2Locations::end_receive(Thread& thread, const Otf2Event& event, Stamp since, Stamp now) {
  const std::uint64_t tag = tag_of_otf2_request(event.request);
  if (event.kind == Otf2Event::Kind::irecv && thread.beginnings.contains(tag)) {
    const Time pending = as_duration(now - thread.beginnings.at(tag).stamp);
    const Beginning posted = thread.beginnings.extract(tag).mapped();
    sink_.fill(posted.place, posted.stamp, thread.origin(), message_of(thread, event, Direction::read, tag),
               pending);
    return emit_wait(thread, tag, since, now);
  }
  if (event.kind == Otf2Event::Kind::irecv)
    sink_.skip("postings of receives, which are replayed where they complete");
  // A receive is stamped when it completes. The wait takes no time in a replay, so there it starts with its
  // call.
  if (since < now) emit_wait(thread, no_request_tag, since, now);
  thread.held = message_of(thread, event, Direction::read);
}

void Otf2Locations::end_collective(Thread& thread, const Otf2Event& event, Stamp since, Stamp now) {
  const bool async = event.kind == Otf2Event::Kind::icollective_complete;
  const std::uint64_t tag = async ? tag_of_otf2_request(event.request) : blocking_tag;
  std::optional<CollectiveCall> call = call_of(thread, event);
  if (!call) {
    abandon(thread, tag);
    return event.op ? skip_unknown_collective(sink_) : sink_.skip("other OTF2 events");
  }
  if (!thread.beginnings.contains(tag)) begin(thread, tag, since);
  const Time duration = async ? Time{} : as_duration(now - thread.beginnings.at(tag).stamp);
  const Beginning begun = thread.beginnings.extract(tag).mapped();
  const std::uint64_t match = ranks_.communicator(event.communicator.value(), thread.rank.value()).match();
  collectives_.add(
      {.place = begun.place,
       .start = begun.stamp,
       .origin = thread.origin(),
       .event =
           {.kind = EventKind::collective, .async = async, .duration = duration, .tag = tag, .match = match},
       .call = std::move(*call),
       .totals = event.totals});
  if (async) emit_wait(thread, tag, since, now);
}

std::optional<CollectiveCall> Otf2Locations::call_of(const Thread& thread, const Otf2Event& event) const {
  if (!event.op || !event.communicator || !thread.rank) return std::nullopt;
  const std::optional<Members> members = ranks_.communicator(*event.communicator, *thread.rank).members;
  if (!members || !members->position_of(*thread.rank)) return std::nullopt;
  if (!has_root(*event.op)) return CollectiveCall{*event.op, *members};
  const std::optional<Rank> root = partner_of(thread, event);
  if (!root || !members->position_of(*root)) return std::nullopt;
  return CollectiveCall{*event.op, *members, *root};
}

void Otf2Locations::give_up_overdue() {
  collectives_.emit_overdue();
  for (auto& [location, thread] : threads_) {
    std::vector<std::uint64_t> overdue;
    for (const auto& [tag, begun] : thread.beginnings) {
      if (sink_.is_overdue(begun.place)) overdue.push_back(tag);
    }
    for (const std::uint64_t tag : overdue) abandon(thread, tag);
  }
}

void Otf2Locations::finish() {
  collectives_.emit_all();
  for (auto& [location, thread] : threads_) {
    if (!thread.beginnings.empty())
      sink_.recording().skip("receives and collectives that never complete", thread.beginnings.size());
    release(thread, thread.held_at);
  }
}

Otf2Locations::Thread& Otf2Locations::at(std::uint64_t location) {
  const auto found = threads_.find(location);
  if (found != threads_.end()) return found->second;
  if (threads_.size() == max_trace_streams) throw BadRecord("more locations than the limit of 250000");
  sink_.recording().world_size = std::max(sink_.recording().world_size, ranks_.world_size());
  // A call is emitted when it ends, and the other locations go on meanwhile.
  constexpr std::size_t window_for_each = 256;
  sink_.widen_window(window_for_each * (threads_.size() + 1));
  return threads_[location] = {std::to_string(location), std::to_string(ranks_.process_of(location)),
                               ranks_.rank_of(location)};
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
  sink_.emit(thread.held_at, thread.origin(), std::move(*held));
  if (std::exchange(thread.exchanging, false)) emit_wait(thread, exchange_tag, now, now);
}

void Otf2Locations::emit_wait(const Thread& thread, std::uint64_t tag, Stamp since, Stamp now) {
  sink_.emit(since, thread.origin(),
             {.kind = EventKind::wait, .duration = as_duration(now - since), .tag = tag});
}

}  // namespace hcasim::traces
