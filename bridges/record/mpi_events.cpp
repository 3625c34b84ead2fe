#include "bridges/record/mpi_events.hpp"

namespace hcasim::record {

void MpiEvents::translate(const LogEntry& entry) {
  switch (entry.kind) {
    case EntryKind::transfer:
      scattered_ += entry.flags.scattered ? 1 : 0;
      return events_.add_io(entry, entry.flags.fills, entry.on);
    case EntryKind::begin:
      return begin(entry, entry);
    case EntryKind::prepare:
      persistent_[entry.on.handle] = entry;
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

void MpiEvents::begin(const LogEntry& entry, const LogEntry& message) {
  Operands buffer = message.on;
  OpenRequest request{.room = buffer.size};
  if (message.flags.fills) {
    // Until a wait says otherwise, nothing has arrived.
    if (receives_ == received_.size()) received_.push_back(0);
    buffer.size = received_[receives_];
    request.receive = receives_++;
  }
  if (buffer.size != 0) request.tag = events_.new_tag();
  scattered_ += message.flags.scattered ? 1 : 0;
  events_.add_io(entry, message.flags.fills, buffer, request.tag);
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
  if (entry.kind != EntryKind::finish) return;
  if (request.receive) received_[*request.receive] = std::min(entry.on.size, request.room);
  if (request.tag != 0) events_.add_wait(entry, request.tag);
}

}  // namespace hcasim::record
