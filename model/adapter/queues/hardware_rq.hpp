#pragma once

#include <vector>

#include "base/fifo.hpp"
#include "base/probe_listener.hpp"
#include "firmware_cmds/abi/completions.hpp"
#include "firmware_cmds/abi/doorbells.hpp"

namespace hcasim {

struct AdapterCore;
struct HardwareQp;

/// A QP's receive WQEs. One is fetched when a message needs it.
class HardwareRq {
 public:
  enum class Claim : std::uint8_t { ready, empty, unreadable };

  HardwareRq(AdapterCore& core, HardwareQp& qp);

  void ring(const ReceiveDoorbell& doorbell);

  /// Makes `segments` those of the next WQE, unless a message that had to be retried holds one already.
  Claim claim(Time& time);
  const std::vector<DataSegment>& segments() const { return segments_; }
  /// The message has all been accepted, so the next one needs another WQE.
  void release() { holding_ = false; }

  /// Both complete the oldest WQE that was claimed.
  void complete(Cqe entry, bool solicited, Time ready);
  void fail(Syndrome syndrome);
  void flush();
  void reset();

 private:
  struct Batch {
    std::uint32_t address = 0;
    std::uint8_t units = 0;
    std::uint32_t remaining = 0;
  };

  bool find_memfree_batch(Time& time);

  AdapterCore& core_;
  HardwareQp& qp_;
  TrackId track_;
  Fifo<Batch> batches_;
  std::uint16_t seen_posted_ = 0;  ///< Mem-free: the doorbell record when it was last read.
  Fifo<std::uint32_t> claimed_;    ///< Addresses of the WQEs whose messages are still being placed.
  std::vector<DataSegment> segments_;
  bool holding_ = false;
};

}  // namespace hcasim
