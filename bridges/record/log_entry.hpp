#pragma once

#include <algorithm>
#include <array>
#include <bit>
#include <cstdint>
#include <string_view>

/// The logs that the preloaded library writes and `hcasim record` reads. They last only as long as the
/// command. Each thread has a file of entries in time order, named PROCESS.THREAD.
namespace hcasim::record {

/// Names the folder of the logs. Without it the library only passes calls on.
inline constexpr const char* folder_variable = "HCASIM_RECORD_FOLDER";

/// In four groups, whose order readers rely on: remarks, memory, MPI and verbs.
enum class EntryKind : std::uint8_t {
  none,     ///< The end of the log.
  lost,     ///< The log could not grow, so its thread's later calls are missing.
  program,  ///< A name, and the process ID in `number`.
  rank,     ///< In `number`, of `size`. MPI_COMM_WORLD is `handle` and MPI_COMM_SELF `other`.
  counted,  ///< The name of a call that is not replayed.

  map,
  unmap,
  remap,  ///< To address `handle` and size `other`.
  discard,
  brk,

  /// A blocking MPI call. As in the next two, the peer is `number`, the tag `other`, and the communicator
  /// `queue`.
  transfer,
  begin,      ///< A transfer that goes on as request `handle`.
  prepare,    ///< Makes `handle` a persistent request.
  start,      ///< Begins the persistent request `other`, whose handle is now `handle`.
  finish,     ///< Request `handle` is complete. A receive got `size` bytes from `number`, with tag `other`.
  cancelled,  ///< It ended without a transfer.
  free_request,
  probed,  ///< Message `handle` of communicator `queue` was matched, and will be received by that handle.
  list,    ///< `number` values for the next collective or communicator, in place of its operands.
  /// The operation is in `rights`, the root in `number`, the buffers in `address` and `other`, and the
  /// communicator in `queue`. Its list has the sizes for each member, if it takes those.
  collective,
  /// `handle` was made from `queue`. Its list has its `number` members, and then any on the other side.
  communicator,
  free_communicator,

  reg,    ///< As region `handle`.
  rereg,  ///< Without `new_rights` it keeps those that it had.
  dereg,
  bind,        ///< Window `handle` to region `other`, with the key in `number`.
  invalidate,  ///< The key in `number`.
  free_window,
  post_send,     ///< One gather entry of work request `handle` on `queue`.
  post_receive,  ///< One scatter entry.
  sent,          ///< The completion of a work request.
  received,      ///< Likewise, of `size` bytes.
  failed,        ///< An error completion, which does not say of which half of the QP.
  free_queue,    ///< It was reset or destroyed.
};

/// What a call worked on.
struct Operands {
  std::uint64_t address = 0;
  std::uint64_t size = 0;
  std::uint64_t handle = 0;
  std::uint64_t other = 0;
  std::uint64_t queue = 0;
};

struct EntryFlags {
  bool fills : 1 = false;      ///< Data arrives in the buffer.
  bool scattered : 1 = false;  ///< Its MPI datatype has gaps.
  bool signalled : 1 = false;
  bool continued : 1 = false;  ///< The work request has a further entry.
  bool new_rights : 1 = false;
  bool buffered : 1 = false;     ///< A send that never waits for its receiver.
  bool nonblocking : 1 = false;  ///< A collective that goes on as request `handle`.
};

struct LogEntry {
  /// Stored last, so that a kill cannot leave half an entry.
  EntryKind kind = EntryKind::none;
  EntryFlags flags;
  std::uint16_t rights = 0;
  std::uint32_t number = 0;
  /// Nanoseconds of the monotonic clock, which all processes share.
  std::uint64_t start = 0;
  std::uint64_t duration = 0;
  Operands on;
};
static_assert(sizeof(LogEntry) == 64);

/// An entry that holds a name has it in place of its operands.
using PackedName = std::array<char, sizeof(Operands)>;

constexpr Operands pack_name(std::string_view name) {
  PackedName packed{};
  std::copy_n(name.begin(), std::min(name.size(), packed.size()), packed.begin());
  return std::bit_cast<Operands>(packed);
}

using PackedList = std::array<std::uint64_t, sizeof(Operands) / sizeof(std::uint64_t)>;

/// The peer of a transfer with MPI_PROC_NULL, and of a receive that nothing has matched yet.
inline constexpr std::uint32_t no_peer = 0xFFFF'FFFF;
/// A member of a communicator that belongs to another job.
inline constexpr std::uint64_t foreign_rank = ~std::uint64_t{0};

/// QP numbers have 24 bits, and each device has its own. All shared receive queues go by one further number.
inline constexpr std::uint32_t shared_receive_queue = 0xFFFF'FFFF;

constexpr std::uint64_t queue_name(std::uint32_t device, std::uint32_t qp) {
  return std::uint64_t{device} << 32 | qp;
}

}  // namespace hcasim::record
