#pragma once

#include <optional>

#include "host_driver/core/waiting.hpp"
#include "host_driver/modes/mode.hpp"
#include "traces/event.hpp"

namespace hcasim {

/// An I/O from its issue to its return.
struct Io {
  explicit Io(Platform& server) : file_lock(server, 1) {}

  Event event;
  IoRecord record;
  VirtualAddress start;  ///< As the workload names it.
  bool acquired = false;
  std::uint64_t bytes_open = 0;
  /// Another I/O used the same bytes meanwhile, so its data cannot be checked.
  bool overlapped = false;

  // The server's.
  Semaphore file_lock;
  std::uint64_t bytes_served = 0;
};

/// One slot of the protocol. A message names its slot, and the server reads the rest from here, so that a run
/// needs no payload bytes; the message has the size that it would have on the wire.
struct Request {
  Io* io = nullptr;
  std::uint64_t offset = 0;
  std::uint32_t length = 0;
  std::uint32_t connection = 0;
  Exposure exposure;
  std::vector<Extent> extents;

  ThreadId thread{};
  bool replied = false;
  bool failed = false;
  /// The receive buffers that the request and its reply landed in.
  std::uint32_t request_buffer = 0;
  std::uint32_t reply_buffer = 0;
  /// When each phase ended.
  std::array<Time, count_of<Phase>> ended{};

  bool is_inline() const { return exposure.chunks.empty(); }
  bool is_read() const { return io->event.direction == Direction::read; }
  void end(Phase phase, Time at) { ended[static_cast<std::size_t>(phase)] = at; }
};

}  // namespace hcasim
