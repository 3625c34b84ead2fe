#pragma once

#include <deque>
#include <vector>

#include "base/fifo.hpp"
#include "model/adapter/queues/hardware_qp.hpp"

namespace hcasim {

/// The send engine. It takes a burst in turn from each QP that has one, reads it from the host and puts it on
/// the link. Within a message it reads ahead; the next message starts when the last packet has begun to
/// leave.
class Sender final : public DmaEngine {
 public:
  enum class Role : std::uint8_t { requester, responder };

  Sender(const AdapterParams& params, PostedWrites& posted, ContextCache& contexts, HostAccess& host,
         DmaPort& dma, EventUnit& events, Port& port, Probe& probe);

  void request(HardwareQp& qp, Role role);

  Time drained_at(const Flush& flush) const override;
  void recheck(const Flush& flush) override;
  Time busy() const { return std::max(busy_ - std::max(free_at_ - sim_now(), Time{}), Time{}); }

 private:
  struct Turn {
    HardwareQp* qp = nullptr;
    Role role = Role::requester;
    Time not_before;
    bool follows_a_turn = false;  ///< Its QP had more to send when its last turn ended.

    bool has_several_packets() const;
  };
  /// A burst whose DMA may still be going on.
  struct Outbound {
    HardwareQp* qp = nullptr;
    std::uint32_t epoch = 0;
    Packet packet;
    Transfer transfer;
  };

  void run();
  void resume_due_retries();
  void send_request(HardwareQp& qp);
  void send_response(HardwareQp& qp);
  /// Whether the pages that a read will scatter into are there. If not, the host is asked for them.
  bool can_scatter(HardwareQp& qp, const FetchedWqe& read, Time& time);
  Fault send_payload(HardwareQp& qp, Packet& packet, std::span<const DataSegment> source, Need need,
                     Time start);
  void send_without_dma(const Packet& packet, Time ready);
  void occupy_until(Time time);
  std::uint32_t bytes_to_move(const Packet& packet) const;
  std::uint32_t burst_of(const HardwareQp& qp, std::uint32_t remaining) const;

  const AdapterParams& params_;
  ContextCache& contexts_;
  HostAccess& host_;
  DmaPort& dma_;
  EventUnit& events_;
  Port& port_;
  Probe& probe_;
  TrackId track_;
  BlockTimer timer_;
  std::deque<Turn> turns_;
  const HardwareQp* within_quantum_ = nullptr;  ///< Set while its burst is sent, if it may go on after that.
  std::vector<Turn> retries_;                   ///< Responses that wait for a page.
  Fifo<Outbound> in_flight_;
  Transfer scatter_check_;
  std::vector<std::byte> data_;
  bool running_ = false;
  Time free_at_;
  Time busy_;
};

}  // namespace hcasim
