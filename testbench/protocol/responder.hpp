#pragma once

#include <string>
#include <vector>

#include "testbench/audit/verifier.hpp"
#include "testbench/protocol/side.hpp"

namespace hcasim {

/// Scatter entries in each of a responder's RDMAs, at most.
inline constexpr std::uint32_t responder_max_gather = 8;

/// One thread of the end that moves the data: a server, or a rank that sends. For each request it writes to
/// the requester's chunks or reads from them, and replies.
class Responder {
 public:
  /// It uses that slot of the side's local mode. Replies use the outgoing buffers from `first_reply_buffer`
  /// on.
  Responder(Side& side, std::uint32_t slot, std::uint32_t first_reply_buffer, Verifier* verifier);

  /// Takes up a request. `is_last` is whether the I/O has no further one to come.
  void begin(const Message& request, TransferId transfer, bool is_last);
  /// Moves the data in a message.
  void move_inline();
  /// `buffer` is this end's for the whole I/O, and `local` is the request's part of it, registered already.
  void move_registered(const Event& buffer, const Chunk& local);
  /// Registers `buffer` with the local mode, as much at a time as that can.
  void move_through_mode(const Event& buffer);
  /// Does nothing if the reply has gone with the data.
  void reply();

  const ServiceRecord& record() const { return record_; }
  /// The limit that this thread last met; empty if it has met none.
  const std::string& failure_cause() const { return failure_cause_; }

 private:
  bool sends() const { return request_.header.direction == Direction::read; }
  std::uint32_t move_part(const Event& buffer, std::uint32_t skip);
  Chunk bounce_buffer(std::uint32_t length);
  void invalidate_by_read();
  void plan_rdma(std::span<const Chunk> local, std::uint32_t skip);
  void post_and_wait();
  void add_reply();
  void fail();

  Side& side_;
  Platform& platform_;
  std::uint32_t first_reply_buffer_;
  Verifier* verifier_;
  std::uint32_t max_gather_;
  std::string failure_cause_;

  Message request_;
  std::vector<Chunk> remote_;
  ServiceRecord record_;
  bool replied_ = false;
  std::uint32_t reply_data_ = 0;

  Exposure exposure_;
  std::vector<Extent> extents_;
  std::vector<Extent> scratch_;
  std::vector<Chunk> gather_;
  std::vector<SendRequest> wqes_;
  Chunk reply_message_;
  DmaMemory bounce_;
  MptSlot bounce_sink_;  ///< On iWARP.
};

}  // namespace hcasim
