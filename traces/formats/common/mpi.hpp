#pragma once

#include <cstdint>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <unordered_map>

#include "traces/reading/sink.hpp"

namespace hcasim::traces {

enum class MpiCall : std::uint8_t {
  send,
  isend,
  recv,
  irecv,
  sendrecv,
  wait,       ///< For one request or for all that it lists.
  wait_some,  ///< For any or some of them.
  test,
  collective,
  unreplayed_transfer,  ///< Persistent, one-sided and matched ones, and MPI-IO.
  other,
};

MpiCall classify_mpi_call(std::string_view name);
constexpr bool is_transfer(MpiCall call) { return call <= MpiCall::sendrecv; }
void skip_mpi_call(Sink& sink, MpiCall call);

struct MpiBuffer {
  std::uint64_t size = 0;
  std::optional<VirtualAddress> address;
};

/// When a call was made, and by which thread of the rank.
struct MpiMoment {
  Stamp start = 0;
  Time duration;
  std::string_view thread;
};

/// Turns the point-to-point calls in one rank's file into I/Os and waits.
class MpiRank {
 public:
  explicit MpiRank(Sink& sink);

  /// `request` names the transfer of an isend or irecv for a later `wait`.
  void transfer(const MpiMoment& moment, MpiCall call, MpiBuffer buffer, std::uint64_t request);
  void exchange(const MpiMoment& moment, MpiBuffer sent, MpiBuffer received);
  /// Requests that are not outstanding are passed over.
  void wait(const MpiMoment& moment, std::span<const std::uint64_t> requests);
  std::optional<std::uint64_t> oldest(std::span<const std::uint64_t> requests) const;

 private:
  void emit(const MpiMoment& moment, Event event);

  Sink& sink_;
  std::string rank_;
  std::unordered_map<std::uint64_t, std::uint64_t> tag_of_request_;
  std::uint64_t last_tag_ = 0;
};

/// The numbers in a list, whatever stands between them.
std::vector<std::uint64_t> listed_numbers(std::string_view list);

}  // namespace hcasim::traces
