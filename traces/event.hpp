#pragma once

#include <cstdint>
#include <optional>
#include <vector>

#include "base/memory_types.hpp"
#include "base/units.hpp"
#include "traces/mpi/collective_call.hpp"

namespace hcasim {

/// No I/O may be larger.
inline constexpr std::uint64_t max_io_size = 4 * gib;

enum class EventKind : std::uint8_t {
  io,       ///< `direction`, `size`; perhaps `address` or `layout`, and `peer` with `match`.
  wait,     ///< The stream waits for its I/O with this `tag`, or for all of its I/Os if the tag is 0.
  map,      ///< `address`, `size`: fresh pages, in place of whatever was there.
  unmap,    ///< `address`, `size`.
  remap,    ///< `address`, `size` move to `new_address`, `new_size`, and keep their pages.
  discard,  ///< `address`, `size`: the pages go and the mapping stays.
  brk,      ///< The heap now ends at `address`.
  reg,      ///< The program registers `address`, `size` with `rights` as region `tag`.
  dereg,    ///< The program deregisters region `tag`.
  bind,  ///< The program binds window `tag` to `address`, `size` of `region` with `rights`; size 0 unbinds.
  /// A send or receive of no bytes: `direction`, `peer`, `match`. It pairs up as I/Os do, but is not one.
  empty_message,
  /// The rank's part in `collective`. `match` tells communicators with the same members apart.
  collective,
};

/// Whether events of this kind mean something only where ranks talk to each other.
constexpr bool needs_talking_ranks(EventKind kind) {
  return kind == EventKind::empty_message || kind == EventKind::collective;
}

/// One piece of a scatter list: it starts `offset` bytes into a page, and is physically contiguous.
struct LayoutPiece {
  std::uint32_t offset = 0;
  std::uint64_t length = 0;

  bool operator==(const LayoutPiece&) const = default;
};

/// One step of a workload.
struct Event {
  EventKind kind = EventKind::io;
  Direction direction = Direction::read;
  /// An I/O, empty message or collective that its stream does not wait for until a `wait` event.
  bool async = false;
  /// The buffer is unmapped and mapped afresh once the I/O has returned.
  bool remap_after = false;
  Access rights = Access::local_read;
  /// A device, thread or rank, numbered from 0 in order of appearance.
  std::uint32_t stream = 0;
  /// The address space that `address` and the regions belong to, numbered likewise.
  std::uint32_t process = 0;
  /// Since the start of the workload; never earlier than the event before.
  Time time;
  /// How long the call took when it was recorded. What remains until the stream's next event is compute.
  Time duration;
  std::uint64_t size = 0;
  std::optional<VirtualAddress> address;
  std::vector<LayoutPiece> layout;
  std::uint64_t tag = 0;
  std::uint64_t region = 0;
  VirtualAddress new_address;
  std::uint64_t new_size = 0;
  /// The rank that a write sends to, or that a read receives from. Messages with one sender, receiver and
  /// `match` pair up in order. A message has its sender's size: some tracers give a receive the size posted.
  std::optional<Rank> peer;
  std::uint64_t match = 0;
  SharedCollective collective;

  bool operator==(const Event&) const = default;
};

/// A workload, streamed.
class EventSource {
 public:
  virtual ~EventSource() = default;

  /// Overwrites `event` with the next one; false at the end. Throws InputError for a damaged trace.
  virtual bool next(Event& event) = 0;
};

}  // namespace hcasim
