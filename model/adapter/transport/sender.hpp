#pragma once

#include <deque>
#include <memory>
#include <span>
#include <vector>

#include "base/fifo.hpp"
#include "model/adapter/queues/hardware_qp.hpp"

namespace hcasim {

/// The send path. It takes a burst in turn from each QP that has one, looks it up, reads it from the host and
/// puts it on the link.
///
/// An engine of its own does all that for one burst at a time. Within a message it reads ahead; the next
/// message starts when the last packet has begun to leave. Shared engines look up the bursts of many QPs at
/// once, and a burst joins the turns only when it is ready, so one QP's miss holds up no other.
class Sender final : public DmaEngine {
 public:
  enum class Role : std::uint8_t { requester, responder };

  Sender(const AdapterParams& params, PostedWrites& posted, UnitPool& shared_engines, ContextCache& contexts,
         HostAccess& host, DmaPort& dma, EventUnit& events, Probe& probe);

  void request(HardwareQp& qp, Role role);

  bool is_idle() const override { return last_burst_ends_ <= sim_now() && shared_engines_.empty(); }
  Time drained_at(const Flush& flush) const override;
  void recheck(const Flush& flush) override;
  /// Of the engine of its own, if it has one.
  Time busy() const;

 private:
  /// A burst, from its lookups until its DMA has ended.
  struct Outbound {
    HardwareQp* qp = nullptr;
    std::uint32_t epoch = 0;
    Packet packet;
    Transfer transfer;  ///< Empty if the burst needs no DMA.
    Time start;         ///< When the engine turned to its translation.
    Translation found;
  };
  struct Turn {
    HardwareQp* qp = nullptr;
    Role role = Role::requester;
    Time not_before;
    bool follows_a_turn = false;  ///< Its QP had more to send when its last turn ended.
    bool within_quantum = false;
    Outbound* prepared = nullptr;

    /// When its WQE or its response is there for an engine.
    Time available() const;
    bool has_several_packets() const;
  };

  // sender.cpp: whose turn it is.
  void run();
  void defer(Turn turn, Time until);
  void resume_due_turns();
  void line_up(const Turn& turn);
  void prepare_ahead(Turn turn);
  void take(const Turn& turn);
  Outbound* take_spare();
  void occupy_until(Time time);
  void recheck_prepared(const Flush& flush, FlushDelay& delay);

  // sender_bursts.cpp: one burst.
  /// Both return false if the QP has no burst to send in that role.
  bool prepare(const Turn& turn, Outbound& burst);
  bool is_still_wanted(const Turn& turn, const Outbound& burst) const;
  /// These two return what an engine must spend on the burst, apart from its lookups.
  Time describe_request(const FetchedWqe& wqe, Outbound& burst) const;
  Time describe_response(const Response& response, Outbound& burst) const;
  void translate(Outbound& burst, Time start);
  void check_scatter(const FetchedWqe& read, Outbound& burst);
  void send_request(Outbound& burst);
  void send_response(Outbound& burst);
  void send_payload(Outbound& burst);
  void send_without_dma(Outbound& burst, Time ready);
  /// Puts the burst on the link, with what was gathered for it in `data_`.
  Departure launch(Outbound& burst, Passage ready);
  /// Changes the word that has just been read into `data_`, and returns when that is written.
  Time apply_atomic(Outbound& burst, Time read);
  /// When the adapter's buffer can take the burst after the one that departs so.
  Time buffer_has_room(const Departure& departure) const;
  std::uint32_t bytes_to_move(const Packet& packet) const;
  std::uint32_t burst_of(const HardwareQp& qp, std::uint32_t remaining) const;

  const AdapterParams& params_;
  UnitPool& shared_engines_;
  ContextCache& contexts_;
  HostAccess& host_;
  DmaPort& dma_;
  EventUnit& events_;
  Probe& probe_;
  TrackId track_;
  BlockTimer timer_;

  std::deque<Turn> turns_;
  /// In the order of `not_before`: turns that wait for a page, for their WQE or for their lookups.
  std::deque<Turn> deferred_;
  const HardwareQp* within_quantum_ = nullptr;  ///< Set while its burst is sent, if it may go on after that.
  std::deque<Outbound> bursts_;  ///< Each is the current one, belongs to a turn, is in flight or is spare.
  std::vector<Outbound*> spare_;
  Outbound* current_ = &bursts_.emplace_back();
  Fifo<Outbound*> in_flight_;
  Transfer scatter_check_;
  std::vector<std::byte> data_;
  bool running_ = false;
  Time free_at_;
  Time last_burst_ends_;
  Time busy_;
};

}  // namespace hcasim
