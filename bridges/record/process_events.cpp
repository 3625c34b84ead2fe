#include "bridges/record/process_events.hpp"

namespace hcasim::record {
namespace {

std::string name_in(const LogEntry& entry) {
  const auto packed = std::bit_cast<PackedName>(entry.on);
  return {packed.begin(), std::find(packed.begin(), packed.end(), '\0')};
}

}  // namespace

bool ProcessEvents::next(Event& event) {
  while (!events_.take(event)) {
    const LogEntry* entry = entries_.next();
    if (entry == nullptr) {
      facts_.mpi = mpi_.shortfalls();
      facts_.failed_work = verbs_.failed_work();
      return false;
    }
    translate(*entry);
  }
  return true;
}

void ProcessEvents::translate(const LogEntry& entry) {
  switch (entry.kind) {
    case EntryKind::lost:
      ++facts_.full_logs;
      return;
    case EntryKind::program:
      facts_.program = name_in(entry);
      facts_.pid = entry.number;
      return;
    case EntryKind::rank:
      facts_.rank = entry.number;
      facts_.world_size = static_cast<std::uint32_t>(entry.on.size);
      return mpi_.translate(entry);
    case EntryKind::counted:
      ++facts_.counted_calls[name_in(entry)];
      return;
    case EntryKind::map:
      return add_change(entry, EventKind::map);
    case EntryKind::unmap:
      return add_change(entry, EventKind::unmap);
    case EntryKind::remap:
      return add_change(entry, EventKind::remap);
    case EntryKind::discard:
      return add_change(entry, EventKind::discard);
    case EntryKind::brk:
      return add_change(entry, EventKind::brk);
    default:
      return entry.kind < EntryKind::reg ? mpi_.translate(entry) : verbs_.translate(entry);
  }
}

void ProcessEvents::add_change(const LogEntry& entry, EventKind kind) {
  events_.add(entry, {.kind = kind,
                      .size = entry.on.size,
                      .address = VirtualAddress{entry.on.address},
                      .new_address = {entry.on.handle},
                      .new_size = entry.on.other});
}

}  // namespace hcasim::record
