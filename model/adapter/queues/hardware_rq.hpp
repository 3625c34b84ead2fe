#pragma once

#include <memory>

#include "model/adapter/queues/receive_ring.hpp"

namespace hcasim {

/// The receive WQEs that a QP has taken from its ring, until they complete.
class HardwareRq {
 public:
  HardwareRq(const QpServices& services, const QpContext& context);

  /// Takes WQEs from there until the next reset.
  void attach(std::shared_ptr<ReceiveRing> ring) { ring_ = std::move(ring); }
  void ring(const ReceiveDoorbell& doorbell);

  /// Makes `segments` those of the next WQE, unless a message that had to be retried holds one already.
  ReceiveRing::Fetch claim(Time& time);
  const std::vector<DataSegment>& segments() const { return wqe_.segments; }
  /// That of the keys in `segments`.
  Pd pd() const { return ring_->pd(); }
  /// The message has all been accepted, so the next one needs another WQE.
  void release() { holding_ = false; }

  /// Both complete the oldest WQE that was claimed.
  void complete(Cqe entry, bool solicited, Time ready);
  void fail(Syndrome syndrome);
  /// What is still on an SRQ stays there for other QPs.
  void flush();
  void reset();

 private:
  const AdapterParams& params_;
  const QpContext& context_;
  CompletionUnit& completions_;
  Probe& probe_;
  TrackId track_;
  std::shared_ptr<ReceiveRing> ring_;
  Fifo<std::uint32_t> claimed_;  ///< Addresses of the WQEs whose messages are still being placed.
  ReceiveRing::Wqe wqe_;
  bool holding_ = false;
  /// Software tells a card with doorbell records of no receive, not even of one that must be flushed.
  std::optional<MemoryPoll> record_poll_;
};

}  // namespace hcasim
