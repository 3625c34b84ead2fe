#include "traces/formats/mpi_calls/rank.hpp"

#include <utility>

namespace hcasim::traces {
namespace {

const MpiStatus* status_at(std::span<const MpiStatus> statuses, std::size_t index) {
  return index < statuses.size() ? &statuses[index] : nullptr;
}

std::uint64_t only_request(const MpiCall& call) { return call.requests.empty() ? 0 : call.requests.front(); }

}  // namespace

MpiRank::MpiRank(Sink& sink) : sink_(sink), name_(number_in_name(sink.file())), communicators_(sink) {
  if (name_.empty()) name_ = "0";
}

void MpiRank::take(const MpiCall& call) {
  if (sink_.holds_too_much()) settle_overdue();
  switch (call.function.kind) {
    case MpiCallKind::send:
      return transfer(call, Direction::write);
    case MpiCallKind::recv:
      return transfer(call, Direction::read);
    case MpiCallKind::sendrecv:
      return exchange(call);
    case MpiCallKind::wait:
    case MpiCallKind::wait_some:
    case MpiCallKind::test:
      return wait(call.moment, call.requests, call.statuses);
    case MpiCallKind::start:
      return start(call);
    case MpiCallKind::cancel:
      return cancel(only_request(call));
    case MpiCallKind::free_request:
      return free_request(only_request(call));
    case MpiCallKind::collective:
      return collective(call);
    case MpiCallKind::unreplayed_collective:
      return skip_unreplayed_collective(sink_);
    case MpiCallKind::unreplayed_transfer:
      sink_.recording().has_gaps = true;
      return sink_.skip("one-sided and other transfers");
    case MpiCallKind::communicator:
    case MpiCallKind::other:
      return sink_.skip("other MPI calls");
  }
}

void MpiRank::finish() { settle_all(); }

std::optional<std::uint64_t> MpiRank::oldest(std::span<const std::uint64_t> requests) const {
  std::optional<std::uint64_t> oldest;
  for (const std::uint64_t request : requests) {
    const auto found = requests_.find(request);
    if (found != requests_.end() && (!oldest || found->second.tag < requests_.at(*oldest).tag))
      oldest = request;
  }
  return oldest;
}

MpiRank::Message MpiRank::message_of(const MpiCall& call, Direction direction) const {
  const MpiSide& side = direction == Direction::write ? call.sent : call.received;
  if (!side.bytes()) throw BadRecord("found no count or no datatype in this call, expected both");
  return {direction, side, communicators_.find(call.communicator), call.function.buffered};
}

std::optional<Event> MpiRank::event_of(const Message& message, const MpiStatus* status) {
  std::optional<std::int64_t> peer = message.side.peer;
  std::optional<std::int64_t> tag = message.side.tag;
  // Only a receive from MPI_PROC_NULL ends with a negative source.
  if (status != nullptr && peer == mpi_any) peer = status->source < 0 ? mpi_no_process : status->source;
  if (status != nullptr && tag == mpi_any) tag = status->tag;
  const bool is_wildcard = message.direction == Direction::read && peer == mpi_any;
  if (peer && *peer < 0 && !is_wildcard) {
    sink_.skip("sends and receives with MPI_PROC_NULL");
    return std::nullopt;
  }

  Event io{
      .direction = message.direction, .size = message.side.bytes().value(), .address = message.side.address};
  if (message.communicator && communicators_.rank() && peer && tag && *tag >= 0)
    io.peer = message.communicator->world_rank(*peer);
  if (io.peer) {
    io.match = message.communicator->match(static_cast<std::uint32_t>(tag.value()));
  } else if (io.size == 0) {
    sink_.skip("I/Os of no length");
    sink_.recording().has_gaps = true;
    return std::nullopt;
  }
  return io;
}

void MpiRank::transfer(const MpiCall& call, Direction direction) {
  const Message message = message_of(call, direction);
  if (call.function.form == MpiFunction::Form::persistent) {
    persistent_.insert_or_assign(only_request(call), message);
  } else if (call.function.form == MpiFunction::Form::immediate || message.buffered) {
    begin(call.moment, message, only_request(call));
  } else if (std::optional<Event> io = event_of(message, status_at(call.statuses, 0))) {
    io->duration = call.moment.duration;
    emit(call.moment, std::move(*io));
  }
}

void MpiRank::exchange(const MpiCall& call) {
  std::optional<Event> sent = event_of(message_of(call, Direction::write), nullptr);
  std::optional<Event> received = event_of(message_of(call, Direction::read), status_at(call.statuses, 0));
  const std::uint64_t tag = ++last_tag_;
  if (received) {
    received->async = true;
    received->tag = tag;
    emit(call.moment, std::move(*received));
  }
  if (sent) emit(call.moment, std::move(*sent));
  emit(call.moment, {.kind = EventKind::wait, .duration = call.moment.duration, .tag = tag});
}

void MpiRank::collective(const MpiCall& call) {
  const SharedCommunicator communicator = communicators_.find(call.communicator);
  std::optional<CollectiveCall> part;
  if (communicator && communicator->members && communicators_.rank())
    part = collective_part(call, *communicator->members, communicators_.rank().value());
  if (!part) return skip_unknown_collective(sink_);
  const bool async = call.function.form == MpiFunction::Form::immediate;
  emit(call.moment, {.kind = EventKind::collective,
                     .async = async,
                     .duration = call.moment.duration,
                     .tag = async ? open(call.moment, only_request(call)).tag : 0,
                     .match = communicator->match(),
                     .collective = SharedCollective(std::move(*part))});
}

void MpiRank::start(const MpiCall& call) {
  for (const std::uint64_t handle : call.requests) {
    if (const auto prepared = persistent_.find(handle); prepared != persistent_.end()) {
      begin(call.moment, prepared->second, handle);
    } else {
      sink_.skip("starts of unknown requests");
      sink_.recording().has_gaps = true;
    }
  }
}

void MpiRank::begin(const MpiMoment& moment, const Message& message, std::uint64_t handle) {
  // One that is too large is refused at once, on its own line.
  if (message.direction == Direction::read && message.side.bytes() <= max_io_size) {
    Request& request = open(moment, handle);
    request.receive = {sink_.keep_place(), moment.start, moment.duration, std::string(moment.thread),
                       message};
    return;
  }
  std::optional<Event> io = event_of(message, nullptr);
  if (!io) return;
  io->async = true;
  io->duration = moment.duration;
  io->tag = message.buffered ? ++last_tag_ : open(moment, handle).tag;
  emit(moment, std::move(*io));
}

MpiRank::Request& MpiRank::open(const MpiMoment& moment, std::uint64_t handle) {
  // A request in use again has finished, if only in a call whose outcome the trace does not show.
  wait({moment.start, {}, moment.thread}, {&handle, 1}, {});
  constexpr std::size_t most_outstanding = 65'536;
  if (requests_.size() == most_outstanding) {
    settle_all();
    requests_.clear();
    emit(moment, {.kind = EventKind::wait});
  }
  return requests_[handle] = {.tag = ++last_tag_};
}

void MpiRank::wait(const MpiMoment& moment, std::span<const std::uint64_t> handles,
                   std::span<const MpiStatus> statuses) {
  std::vector<std::uint64_t> tags;
  for (std::size_t i = 0; i < handles.size(); ++i) {
    auto entry = requests_.extract(handles[i]);
    if (entry && settle(entry.mapped(), status_at(statuses, i))) tags.push_back(entry.mapped().tag);
  }
  for (const std::uint64_t tag : tags) {
    emit(moment,
         {.kind = EventKind::wait, .duration = tag == tags.back() ? moment.duration : Time{}, .tag = tag});
  }
}

void MpiRank::cancel(std::uint64_t handle) {
  const auto found = requests_.find(handle);
  if (found != requests_.end() && found->second.receive) {
    found->second.receive->cancel_asked = true;
  } else {
    sink_.skip("calls of MPI_Cancel whose message is replayed all the same");
    sink_.recording().has_gaps = true;
  }
}

void MpiRank::free_request(std::uint64_t handle) {
  persistent_.erase(handle);
  if (auto entry = requests_.extract(handle)) settle(entry.mapped(), nullptr);
}

bool MpiRank::settle(Request& request, const MpiStatus* status) {
  const std::optional<PostedReceive> posted = std::exchange(request.receive, std::nullopt);
  if (!posted) return true;
  const bool cancelled = posted->cancel_asked && (status == nullptr || status->cancelled);
  if (cancelled) sink_.skip("cancelled receives");
  std::optional<Event> io = cancelled ? std::nullopt : event_of(posted->message, status);
  if (!io) {
    sink_.give_up(posted->place);
    return false;
  }
  io->async = true;
  io->duration = posted->duration;
  io->tag = request.tag;
  sink_.fill(posted->place, posted->start, origin_of(posted->thread), std::move(*io));
  return true;
}

void MpiRank::settle_overdue() {
  for (auto& [handle, request] : requests_) {
    if (request.receive && sink_.is_overdue(request.receive->place)) settle(request, nullptr);
  }
}

void MpiRank::settle_all() {
  for (auto& [handle, request] : requests_) settle(request, nullptr);
}

Origin MpiRank::origin_of(std::string_view thread) const {
  return {.stream = thread,
          .space = sink_.own_space(),
          .process_id = name_,
          .rank = name_,
          .world_rank = communicators_.rank()};
}

}  // namespace hcasim::traces
