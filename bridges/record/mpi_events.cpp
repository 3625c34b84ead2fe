#include "bridges/record/mpi_events.hpp"

#include <utility>

namespace hcasim::record {
namespace {

std::optional<VirtualAddress> address_unless_null(std::uint64_t address) {
  return address == 0 ? std::nullopt : std::optional(VirtualAddress{address});
}

}  // namespace

void MpiEvents::translate(const LogEntry& entry) {
  switch (entry.kind) {
    case EntryKind::rank:
      return communicators_.begin(entry);
    case EntryKind::communicator:
      return communicators_.define(entry, std::exchange(list_, {}));
    case EntryKind::free_communicator:
      return communicators_.forget(entry.on.handle);
    case EntryKind::probed:
      return communicators_.alias(entry.on.handle, entry.on.queue);
    case EntryKind::list: {
      const auto values = std::bit_cast<PackedList>(entry.on);
      list_.insert(list_.end(), values.begin(),
                   values.begin() + std::min<std::size_t>(entry.number, values.size()));
      return;
    }
    case EntryKind::collective:
      return add_collective(entry);
    case EntryKind::transfer:
      add_message(entry, message_of(entry), entry.flags.buffered);
      return;
    case EntryKind::begin:
      return begin(entry, message_of(entry));
    case EntryKind::prepare:
      persistent_[entry.on.handle] = message_of(entry);
      return;
    case EntryKind::start:
      return start(entry);
    case EntryKind::free_request:
      persistent_.erase(entry.on.handle);
      return end(entry);
    case EntryKind::finish:
    case EntryKind::cancelled:
      return end(entry);
    default:
      return;
  }
}

std::uint64_t MpiEvents::add_message(const LogEntry& entry, const Message& message, bool async) {
  const LogEntry& logged = message.entry;
  if (logged.number == no_peer) return 0;
  Event io{.direction = logged.flags.fills ? Direction::read : Direction::write,
           .async = async,
           .size = logged.on.size};
  if (message.communicator) io.peer = message.communicator->world_rank(logged.number);
  if (io.peer) {
    io.match = message.communicator->match(static_cast<std::uint32_t>(logged.on.other));
  } else {
    ++shortfalls_.messages_without_peer;
    if (io.size == 0) return 0;
  }
  if (logged.flags.scattered) ++shortfalls_.scattered_messages;
  if (async) io.tag = events_.new_tag();
  if (io.size == 0) {
    io.kind = EventKind::empty_message;
    events_.add(entry, io);
  } else {
    io.address = VirtualAddress{logged.on.address};
    events_.add_io(entry, io);
  }
  return logged.flags.buffered ? 0 : io.tag;
}

void MpiEvents::add_collective(const LogEntry& entry) {
  std::vector<std::uint64_t> sizes = std::exchange(list_, {});
  const std::shared_ptr<const Communicator> communicator = communicators_.find(entry.on.queue);
  if (!communicator) {
    ++shortfalls_.unknown_collectives;
    return;
  }
  const auto too_large = [](std::uint64_t size) { return size > max_io_size; };
  if (too_large(entry.on.size) || std::any_of(sizes.begin(), sizes.end(), too_large))
    ++shortfalls_.shortened_collectives;
  std::replace_if(sizes.begin(), sizes.end(), too_large, max_io_size);

  CollectiveCall call{.op = static_cast<CollectiveOp>(entry.rights),
                      .members = communicator->members.value(),
                      .size = std::min(entry.on.size, max_io_size),
                      .sizes = std::move(sizes),
                      .send_address = address_unless_null(entry.on.address),
                      .receive_address = address_unless_null(entry.on.other)};
  if (has_root(call.op)) call.root = communicator->world_rank(entry.number).value_or(0);
  if (call.sizes.size() > call.members.size()) {
    call.receive_sizes.assign(call.sizes.begin() + call.members.size(), call.sizes.end());
    call.sizes.resize(call.members.size());
  }
  const std::uint64_t tag = entry.flags.nonblocking ? events_.new_tag() : 0;
  if (tag != 0) open_.emplace(entry.on.handle, OpenRequest{.tag = tag});
  events_.add(entry, {.kind = EventKind::collective,
                      .async = tag != 0,
                      .tag = tag,
                      .match = communicator->match(),
                      .collective = SharedCollective(std::move(call))});
}

void MpiEvents::begin(const LogEntry& entry, Message message) {
  OpenRequest request{.room = message.entry.on.size};
  if (message.entry.flags.fills) {
    // Until a wait says otherwise, nothing has arrived.
    if (receives_ == arrivals_.size()) arrivals_.emplace_back();
    const Arrival& arrival = arrivals_[receives_];
    message.entry.on.size = arrival.size;
    message.entry.number = arrival.source;
    message.entry.on.other = arrival.tag;
    request.receive = receives_++;
  }
  request.tag = add_message(entry, message, true);
  open_.emplace(entry.on.handle, request);
}

void MpiEvents::start(const LogEntry& entry) {
  auto prepared = persistent_.extract(entry.on.other);
  if (!prepared) return;
  begin(entry, prepared.mapped());
  prepared.key() = entry.on.handle;
  persistent_.insert(std::move(prepared));
}

void MpiEvents::end(const LogEntry& entry) {
  const auto oldest = open_.lower_bound(entry.on.handle);
  if (oldest == open_.end() || oldest->first != entry.on.handle) return;
  const OpenRequest request = open_.extract(oldest).mapped();
  if (entry.kind == EntryKind::free_request && request.receive) ++shortfalls_.freed_receives;
  if (entry.kind != EntryKind::finish) return;
  if (request.receive) {
    arrivals_[*request.receive] = {std::min(entry.on.size, request.room), entry.number,
                                   static_cast<std::uint32_t>(entry.on.other)};
  }
  if (request.tag != 0) events_.add_wait(entry, request.tag);
}

}  // namespace hcasim::record
