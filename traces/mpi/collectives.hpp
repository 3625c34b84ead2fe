#pragma once

#include <cstdint>
#include <vector>

#include "base/units.hpp"
#include "traces/mpi/collective_call.hpp"

// The messages that a collective is made of. docs/mpi.md names the algorithms.

namespace hcasim {

/// From this size on, an allreduce goes round a ring. Assumed: each MPI library has its own threshold.
inline constexpr std::uint64_t ring_allreduce_size = 64 * kib;

enum class CollectiveBuffer : std::uint8_t {
  send,     ///< The program's, at `CollectiveCall::send_address`.
  receive,  ///< The program's, at `CollectiveCall::receive_address`.
  scratch,  ///< The library's own, for partial results and for what it passes on.
};

/// One send (a write) or receive (a read).
struct CollectiveTransfer {
  Direction direction = Direction::read;
  Rank peer = 0;           ///< Never the rank itself.
  std::uint64_t size = 0;  ///< 0 in a barrier, and only there. At most `max_io_size`.
  CollectiveBuffer buffer = CollectiveBuffer::scratch;
  std::uint64_t offset = 0;

  bool operator==(const CollectiveTransfer&) const = default;
};

/// Transfers that start together. The next step begins when all of them have ended.
using CollectiveStep = std::vector<CollectiveTransfer>;

/// What `rank`, a member, does in a call. Within one call, a rank's sends to a peer pair up in order with the
/// peer's receives from it, which have the same sizes. The steps finish even if each send waits for its
/// receive. No step is empty.
std::vector<CollectiveStep> collective_steps(const CollectiveCall& call, Rank rank);

}  // namespace hcasim
