#pragma once

#include <cstdint>
#include <optional>
#include <string_view>
#include <vector>

#include "traces/reading/sink.hpp"

// An MPI call with its arguments, as DUMPI and liballprof log it.

namespace hcasim::traces {

/// In three groups, whose order `is_transfer` and `is_completion` rely on.
enum class MpiCallKind : std::uint8_t {
  send,
  recv,
  sendrecv,

  wait,       ///< For one request or for all that it lists.
  wait_some,  ///< For any or some of them.
  test,

  start,
  cancel,
  free_request,
  collective,
  communicator,  ///< It makes, frees or asks about a communicator or a group.
  unreplayed_collective,
  unreplayed_transfer,  ///< One-sided and matched ones, and MPI-IO.
  other,
};

constexpr bool is_transfer(MpiCallKind kind) { return kind <= MpiCallKind::sendrecv; }
constexpr bool is_completion(MpiCallKind kind) { return !is_transfer(kind) && kind <= MpiCallKind::test; }

/// What a call's name says.
struct MpiFunction {
  enum class Form : std::uint8_t { blocking, immediate, persistent };

  MpiCallKind kind = MpiCallKind::other;
  Form form = Form::blocking;
  bool buffered = false;  ///< A send that never waits for its receiver.
  CollectiveOp op = CollectiveOp::barrier;
};

MpiFunction classify_mpi_call(std::string_view name);

/// When a call was made, and by which thread of the rank.
struct MpiMoment {
  Stamp start = 0;
  Time duration;
  std::string_view thread;
};

/// Readers turn their tracer's constants into these.
inline constexpr std::int64_t mpi_any = -1;
inline constexpr std::int64_t mpi_no_process = -2;
inline constexpr std::uint64_t world_handle = ~std::uint64_t{0};
inline constexpr std::uint64_t self_handle = world_handle - 1;

/// The arguments on what a call sends, or on what it receives.
struct MpiSide {
  std::optional<VirtualAddress> address;
  std::optional<std::uint64_t> count;
  std::vector<std::int64_t> counts;  ///< One for each member.
  std::optional<std::uint64_t> element_size;
  std::optional<std::int64_t> peer;  ///< Its number in the communicator.
  std::optional<std::int64_t> tag;

  std::optional<std::uint64_t> bytes() const;
};

struct MpiStatus {
  std::int64_t source = mpi_no_process;
  std::int64_t tag = mpi_any;
  bool cancelled = false;
};

struct MpiCall {
  MpiFunction function;
  MpiMoment moment;
  /// A count or datatype that a call has only one of stands in both.
  MpiSide sent;
  MpiSide received;
  std::optional<std::uint64_t> communicator;
  std::optional<std::int64_t> root;
  std::vector<std::uint64_t> requests;  ///< Those that it makes, starts or completes.
  std::vector<MpiStatus> statuses;      ///< One for each request or receive; none if they were ignored.
};

/// The rank's part in a collective; nothing if the arguments do not say enough.
std::optional<CollectiveCall> collective_part(const MpiCall& call, const Members& members, Rank rank);

/// Counts a collective that cannot be replayed, because its members or its sizes are unknown.
void skip_unknown_collective(Sink& sink);
void skip_unreplayed_collective(Sink& sink);

/// Throws BadRecord. A remark may follow the number, as in "-1 (MPI_ANY_TAG)".
std::int64_t signed_field(std::string_view text, std::string_view expected);
/// The numbers in a list, whatever stands between them. What is no number keeps its place, as -1.
std::vector<std::int64_t> listed_numbers(std::string_view list);
std::vector<std::uint64_t> listed_handles(std::string_view list);

}  // namespace hcasim::traces
