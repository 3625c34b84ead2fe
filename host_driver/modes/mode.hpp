#pragma once

#include <cstdint>
#include <span>
#include <vector>

#include "base/memory_types.hpp"
#include "base/probe_listener.hpp"
#include "host_driver/result.hpp"
#include "host_driver/verbs/work.hpp"

namespace hcasim {

class CopyLock;
class Endpoint;

/// The part of an application's buffer that one request carries.
struct Buffer {
  VirtualAddress address;
  std::uint64_t length = 0;
  /// Kernel buffers: the physical pieces, in order, which add up to `length`. User space has only `address`.
  std::span<const Extent> pieces;
  /// `read`: the adapter writes into it.
  Direction direction = Direction::read;
};

/// One request's hold on its buffer. The protocol keeps one for each slot, and uses it again and again.
struct Exposure {
  Buffer buffer;
  /// The connection that the request travels on, for modes that post WQEs.
  Endpoint* endpoint = nullptr;
  /// Which of the `ModeSetup::slots` this is; a mode keeps its own state for the request under this number.
  std::uint32_t slot = 0;

  /// Filled by `expose`, which finds them empty. In order, they cover the buffer. Left empty, the protocol
  /// copies the data through its own message buffers.
  std::vector<Chunk> chunks;
  /// Set by `expose` if the chunks reach other memory than the buffer, which the mode copies to or from.
  std::vector<Extent> staging;
  /// Set by `expose` to have the reply, or on iWARP the RDMA read, invalidate the first chunk's key; the
  /// protocol then sets `invalidated`.
  bool wants_remote_invalidate = false;
  bool invalidated = false;

  /// Set by the protocol if the copies of this connection must be made one at a time.
  CopyLock* copy_lock = nullptr;
};

enum class Outcome : std::uint8_t { replied, aborted };

/// A way of registering memory. Its constructor does the set-up. Calls come from several threads at once.
class Mode {
 public:
  virtual ~Mode() = default;

  /// How many of the buffer's first bytes (at least one) a request that names `max_chunks` can carry. The
  /// protocol makes further requests of the rest. Takes no time, and does not yield.
  virtual std::uint64_t reach(const Buffer& buffer, std::uint32_t max_chunks) const = 0;

  /// Makes the buffer reachable. Waits or falls back when resources run out, and returns false, holding
  /// nothing, only if neither can ever help; the I/O then counts as failed.
  virtual bool expose(Exposure& exposure) = 0;
  /// The reply has arrived. This runs in the completion handler, so it may post but not sleep.
  virtual void on_reply(Exposure& /*exposure*/) {}
  /// Ends the hold, at once or lazily. After an abort `on_reply` has not run, and the QP may be in the error
  /// state.
  virtual void withdraw(Exposure& exposure, Outcome outcome) = 0;

  /// Advice that a user's buffer will soon be used. ENOSYS from a mode whose adapter never faults.
  virtual Errno prefetch(const Buffer& /*buffer*/) { return Errno::enosys; }

  /// What makes keys for this node's own RDMA, with the same slots, when this mode is in the remote role.
  /// Null if its keys cannot be local keys and it has nothing beneath it that does.
  virtual Mode* for_local_use() { return this; }

  /// Waits for releases that were launched and not waited for. Does not flush what the mode keeps on purpose.
  virtual void drain() {}
};

}  // namespace hcasim
