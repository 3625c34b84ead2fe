#pragma once

#include "base/fifo.hpp"
#include "base/probe_listener.hpp"
#include "firmware_cmds/abi/doorbells.hpp"
#include "model/adapter/queues/fetched_wqe.hpp"
#include "model/adapter/queues/qp_services.hpp"

namespace hcasim {

class HardwareQp;

/// A QP as requester: it fetches WQEs, starts each when its fences allow, and completes them in order.
class HardwareSq {
 public:
  HardwareSq(const QpServices& services, HardwareQp& qp);

  /// `wqe` is the first of the batch, if that was written with the doorbell.
  void ring(const SendDoorbell& doorbell, ConstBytes wqe = {});
  /// Completes everything that is posted with an error.
  void flush();
  void reset();
  void number_from(std::uint32_t sequence) { next_sequence_ = sequence; }
  std::uint32_t next_sequence() const { return next_sequence_; }
  /// The QP has entered the state of draining, or has left that of being drained.
  void drain(bool announce);
  void resume() { step(); }

  // For the send engine, once this queue has asked for it.
  /// The WQE to take a burst from, or null if the queue has been stopped since.
  FetchedWqe* sending();
  std::uint32_t bytes_sent() const { return offset_; }
  void burst_sent(std::uint32_t bytes, Time left);
  void fail_current(Syndrome syndrome, Time at);
  void retry_current_at(Time time);

  // For the receive engine: hardware_sq_answers.cpp.
  void acknowledge(std::uint32_t sequence, Time arrival);
  /// The RDMA read that a response belongs to, or null if it is no longer wanted.
  FetchedWqe* awaited_read(std::uint32_t sequence);
  void read_answered(std::uint32_t sequence);
  void fail(std::uint32_t sequence, Syndrome syndrome, Time at);
  void not_ready(std::uint32_t sequence, std::uint8_t rnr_timer);
  /// No answer will come. The message is sent again after the timeout, for as long as it has retries.
  void unanswered(std::uint32_t sequence);

  /// How long fences and key changes have held this queue, up to the present.
  Time held() const { return held_ - std::max(held_until_ - sim_now(), Time{}); }

 private:
  struct Batch {
    WqeLink first;
    std::uint32_t remaining = 0;
    bool started = false;
    Time rung;
  };
  enum class KeyStep : std::uint8_t { none, executing, draining, flushing };

  void step();
  void retire();
  void watch_completions();
  bool may_start() const;
  bool start_next();
  void go_back(std::size_t position, Time resume);
  Syndrome check_datagram(FetchedWqe& wqe);
  bool fetch(Time ready, ConstBytes written = {});
  std::size_t waiting() const { return wqes_.size() - started_; }
  ImplicitFence implicit_fence(const FetchedWqe& wqe) const;
  bool is_fenced(const FetchedWqe& wqe);
  bool change_key(FetchedWqe& wqe);
  void complete(const FetchedWqe& wqe);
  std::size_t position_of(std::uint32_t sequence) const;

  const AdapterParams& params_;
  TableStore& tables_;
  HostAccess& host_;
  CompletionUnit& completions_;
  KeyUnit& key_unit_;
  Sender& sender_;
  Probe& probe_;
  HardwareQp& qp_;
  TrackId track_;
  BlockTimer timer_;

  Fifo<Batch> batches_;
  Fifo<FetchedWqe> wqes_;    ///< Fetched and not yet completed.
  std::size_t started_ = 0;  ///< How many of those have been sent or carried out.
  std::uint32_t offset_ = 0;
  std::uint32_t next_sequence_ = 0;
  std::uint32_t reads_in_flight_ = 0;
  std::uint32_t signalled_ = 0;  ///< Among `wqes_`.
  std::uint8_t rnr_tries_ = 0;
  std::uint8_t timeouts_ = 0;  ///< Since the last answer.
  Time timeout_ends_;
  bool announces_drained_ = false;
  bool wants_engine_ = false;
  bool stopped_ = false;  ///< A WQE has failed; the QP follows when those before it have completed.
  Time resume_at_;
  Time engine_left_;  ///< When the send engine was done with the last WQE.
  Time fenced_since_ = Time::never();

  KeyStep key_step_ = KeyStep::none;
  Time key_step_began_;
  Time held_;
  Time held_until_;
};

}  // namespace hcasim
