#pragma once

#include <vector>

#include "base/fifo.hpp"
#include "model/adapter/queues/qp_table.hpp"
#include "model/adapter/transport/sender.hpp"

namespace hcasim {

/// The receive path. A burst is checked when its first packet arrives, and takes effect (bytes, CQE, ACK)
/// when its last has been written to the host. Bursts take effect in the order of their arrival; with shared
/// engines, only those of one QP do.
class Receiver final : public PacketSink, public DmaEngine {
 public:
  Receiver(const QpServices& services, QpTable& qps, UnitPool& shared_engines, DmaPort& dma);

  void receive(const Packet& packet, Passage arrival) override;

  bool is_idle() const override { return checked_ == 0; }
  Time drained_at(const Flush& flush) const override;
  void recheck(const Flush& flush) override;
  /// Of the engine of its own, if it has one.
  Time busy() const { return shared_engines_.empty() ? engine_.busy(sim_now()) : Time{}; }

 private:
  enum class Verdict : std::uint8_t { accept, drop, stay_silent, not_ready, refuse };
  struct Inbound {
    Packet packet;
    Passage arrival;
    std::vector<std::byte> data;
    HardwareQp* qp = nullptr;
    std::uint32_t epoch = 0;
    Verdict verdict = Verdict::drop;
    Syndrome nak = Syndrome::none;    ///< For the requester.
    Syndrome local = Syndrome::none;  ///< For the receive WQE or the RDMA read that it was meant for.
    Transfer transfer;
    std::uint8_t pkey_index = 0;
    bool blocked = false;  ///< By the IOMMU.
    std::uint32_t placed = 0;
    std::uint32_t limit = 0;  ///< Less than its length if the sender cut it short.
  };

  void run();
  /// When the first burst that has not been checked can be; never, if there is none.
  Time next_check() const;
  void overtake_slower_qps();
  void queue(const Packet& packet, Passage arrival);
  void queue_for_group(const Packet& packet, Passage arrival);
  void cut_short(const Packet& cut);

  // receiver_checks.cpp
  void check(Inbound& burst);
  bool check_pkey(Inbound& burst);
  Verdict check_datagram(Inbound& burst, Time& time);
  Verdict check_request(Inbound& burst, Time& time);
  Verdict check_target(Inbound& burst, Time& time);
  Verdict check_response(Inbound& burst, Time& time);
  Verdict verdict_on(Fault fault, Inbound& burst, Time time);
  void book(Inbound& burst, Time start, Translation found);

  void place(Inbound& burst, std::uint32_t bytes);
  void finish(Inbound& burst);
  void finish_request(Inbound& burst);
  void finish_answer(Inbound& burst);
  void refuse(Inbound& burst);

  const EngineParams& costs_;
  const Need sink_need_;  ///< What the data of an RDMA read needs of its key.
  QpTable& qps_;
  UnitPool& shared_engines_;
  TableStore& tables_;
  ContextCache& contexts_;
  HostAccess& host_;
  DmaPort& dma_;
  EventUnit& events_;
  KeyUnit& key_unit_;
  Sender& sender_;
  Port& port_;
  Probe& probe_;
  TrackId track_;
  BlockTimer timer_;
  Fifo<std::unique_ptr<Inbound>> bursts_;
  std::size_t checked_ = 0;  ///< How many of `bursts_` have arrived.
  std::unique_ptr<Inbound> finishing_;
  Translation translation_;
  SerialUnit engine_;  ///< With shared engines, only flushes hold it.
};

}  // namespace hcasim
