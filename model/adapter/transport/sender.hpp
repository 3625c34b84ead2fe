#pragma once

#include <vector>

#include "base/fifo.hpp"
#include "model/adapter/queues/fetched_wqe.hpp"
#include "model/adapter/translation/dma_flush.hpp"
#include "model/fabric/packet.hpp"

namespace hcasim {

/// The send engine. It takes a burst in turn from each QP that has one, reads it from the host and puts it on
/// the link. Within a message it reads ahead; the next message starts when the last packet has begun to
/// leave.
class Sender {
 public:
  enum class Role : std::uint8_t { requester, responder };

  Sender(AdapterCore& core, sc_core::sc_port<PacketInterface>& link);

  void request(HardwareQp& qp, Role role);
  /// For packets without payload, which do not wait for the engine.
  void transmit(Packet packet, Time ready) { put_on_link(packet, ready); }

  Time drained_at(const Flush& flush) const;
  void recheck(const Flush& flush);
  Time busy() const { return std::max(busy_ - std::max(free_at_ - sim_now(), Time{}), Time{}); }

 private:
  struct Turn {
    HardwareQp* qp = nullptr;
    Role role = Role::requester;
    Time not_before;
  };
  /// A burst whose DMA may still be going on.
  struct Outbound {
    HardwareQp* qp = nullptr;
    std::uint32_t epoch = 0;
    Packet packet;
    Transfer transfer;
  };

  void run();
  void send_request(HardwareQp& qp);
  void send_response(HardwareQp& qp);
  /// Whether the pages that a read will scatter into are there. If not, the host is asked for them.
  bool can_scatter(HardwareQp& qp, const FetchedWqe& read, Time& time);
  Fault send_payload(HardwareQp& qp, Packet& packet, std::span<const DataSegment> source, Need need,
                     Time start);
  void send_without_dma(Packet& packet, Time ready);
  void put_on_link(Packet& packet, Time ready);
  void occupy_until(Time time);
  std::uint32_t burst_of(const HardwareQp& qp, std::uint32_t remaining) const;

  AdapterCore& core_;
  sc_core::sc_port<PacketInterface>& link_;
  TrackId track_;
  Timer timer_;
  Fifo<Turn> turns_;
  std::vector<Turn> retries_;  ///< Responses that wait for a page.
  Fifo<Outbound> in_flight_;
  Transfer scatter_check_;
  std::vector<std::byte> data_;
  bool running_ = false;
  Time free_at_;
  Time busy_;
};

}  // namespace hcasim
