#include "bridges/record/verbs_events.hpp"

#include "traces/limits.hpp"

namespace hcasim::record {
namespace {

Access rights_of(const LogEntry& entry) {
  return static_cast<Access>(entry.rights & 0xFF) &
         (Access::local_write | remote_rights | Access::bind | Access::on_demand);
}

}  // namespace

void VerbsEvents::translate(const LogEntry& entry) {
  switch (entry.kind) {
    case EntryKind::reg:
      return reg(entry, rights_of(entry));
    case EntryKind::rereg: {
      const Access old_rights = dereg(entry);
      return reg(entry, entry.flags.new_rights ? rights_of(entry) : old_rights);
    }
    case EntryKind::dereg:
      dereg(entry);
      return;
    case EntryKind::bind:
      return bind(entry);
    case EntryKind::invalidate:
      if (const auto key = windows_by_key_.find(entry.number); key != windows_by_key_.end())
        unbind(entry, windows_[key->second]);
      return;
    case EntryKind::free_window:
      if (auto window = windows_.extract(entry.on.handle)) unbind(entry, window.mapped());
      return;
    case EntryKind::post_send:
      return post_send(entry);
    case EntryKind::post_receive:
      queues_[entry.on.queue].receives.emplace(entry.on.handle, entry);
      return;
    case EntryKind::sent:
      complete_send(entry);
      return;
    case EntryKind::received:
      complete_receive(entry);
      return;
    case EntryKind::failed:
      if (complete_send(entry)) {
        ++failed_;
      } else {
        complete_receive(entry);
      }
      return;
    case EntryKind::free_queue:
      queues_.erase(entry.on.queue);
      return;
    default:
      return;
  }
}

void VerbsEvents::reg(const LogEntry& entry, Access rights) {
  const Region& region = regions_[entry.on.handle] = {events_.new_tag(), rights};
  // On-demand paging can register all of memory, with a length of SIZE_MAX.
  events_.add(entry, {.kind = EventKind::reg,
                      .rights = rights,
                      .size = std::min(entry.on.size, max_range_size),
                      .address = VirtualAddress{entry.on.address},
                      .tag = region.tag});
}

Access VerbsEvents::dereg(const LogEntry& entry) {
  const auto region = regions_.extract(entry.on.handle);
  if (!region) return Access::local_read;
  events_.add(entry, {.kind = EventKind::dereg, .tag = region.mapped().tag});
  return region.mapped().rights;
}

void VerbsEvents::bind(const LogEntry& entry) {
  BoundWindow& window = windows_[entry.on.handle];
  const auto region = regions_.find(entry.on.other);
  if (entry.on.size == 0 || region == regions_.end()) return unbind(entry, window);
  if (window.tag == 0) window.tag = events_.new_tag();
  if (window.key) windows_by_key_.erase(*window.key);
  window.key = entry.number;
  windows_by_key_[entry.number] = entry.on.handle;
  events_.add(entry, {.kind = EventKind::bind,
                      .rights = rights_of(entry),
                      .size = entry.on.size,
                      .address = VirtualAddress{entry.on.address},
                      .tag = window.tag,
                      .region = region->second.tag});
}

void VerbsEvents::unbind(const LogEntry& entry, BoundWindow& window) {
  if (!window.key) return;
  windows_by_key_.erase(*window.key);
  window.key.reset();
  events_.add(entry, {.kind = EventKind::bind, .tag = window.tag});
}

void VerbsEvents::post_send(const LogEntry& entry) {
  WorkQueues& queues = queues_[entry.on.queue];
  if (!queues.send_continues || queues.sends.empty()) {
    queues.sends.push_back({entry.on.handle, events_.new_tag(), entry.flags.signalled});
    queues.signalled_sends += entry.flags.signalled ? 1 : 0;
  }
  queues.send_continues = entry.flags.continued;
  queues.sends.back().moves_data |= entry.on.size != 0;
  events_.add_io(entry, entry.flags.fills, entry.on, queues.sends.back().tag);
}

// A send queue completes in order, so a completion also ends the unsignalled requests before it. Where none
// asked to be signalled, the QP signals them all.
bool VerbsEvents::complete_send(const LogEntry& entry) {
  WorkQueues& queues = queues_[entry.on.queue];
  std::deque<PostedSend>& sends = queues.sends;
  const auto find = [&](bool signalled) {
    return std::find_if(sends.begin(), sends.end(), [&](const PostedSend& send) {
      return send.id == entry.on.handle && (send.signalled || !signalled);
    });
  };
  auto last = queues.signalled_sends > 0 && entry.kind == EntryKind::sent ? find(true) : sends.end();
  if (last == sends.end()) last = find(false);
  if (last == sends.end()) return false;
  for (auto count = last - sends.begin() + 1; count > 0; --count) {
    if (sends.front().moves_data) events_.add_wait(entry, sends.front().tag);
    queues.signalled_sends -= sends.front().signalled ? 1 : 0;
    sends.pop_front();
  }
  return true;
}

void VerbsEvents::complete_receive(const LogEntry& entry) {
  if (!complete_receive(entry, queues_[entry.on.queue]))
    complete_receive(entry, queues_[entry.on.queue | shared_receive_queue]);
}

// Receives are posted long before they are used, so the I/O takes the place of the completion.
bool VerbsEvents::complete_receive(const LogEntry& entry, WorkQueues& queues) {
  auto piece = queues.receives.lower_bound(entry.on.handle);
  const auto is_its_own = [&] { return piece != queues.receives.end() && piece->first == entry.on.handle; };
  if (!is_its_own()) return false;
  std::uint64_t rest = entry.on.size;
  for (bool continued = true; continued && is_its_own(); piece = queues.receives.erase(piece)) {
    const Operands filled{piece->second.on.address, std::min(rest, piece->second.on.size)};
    events_.add_io(entry, true, filled);
    rest -= filled.size;
    continued = piece->second.flags.continued;
  }
  return true;
}

}  // namespace hcasim::record
