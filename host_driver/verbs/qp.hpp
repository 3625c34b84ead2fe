#pragma once

#include <cstdint>
#include <functional>
#include <memory>
#include <optional>
#include <span>

#include "firmware_cmds/abi/contexts.hpp"
#include "host_driver/verbs/cq.hpp"
#include "host_driver/verbs/pd.hpp"
#include "host_driver/verbs/work_queues.hpp"

namespace hcasim {

struct QpCapacity {
  std::uint32_t send_depth = 64;
  std::uint32_t receive_depth = 64;
  std::uint32_t max_gather = 1;
  std::uint32_t max_scatter = 1;
  std::uint32_t max_inline = 0;
  bool signal_every_send = false;
  Srq* srq = nullptr;  ///< If set, messages take their receives from there. It must outlive the QP.
  Transport transport = Transport::rc;
};

/// Each transition takes the fields that it needs.
struct QpAttributes {
  /// To INIT, and any later one: what the peer may do.
  Access rights = Access::remote_read | Access::remote_write;
  // To RTR.
  Qpn remote{};
  Lid remote_lid = Lid::none;
  std::uint32_t mtu = 0;
  std::uint32_t responder_reads = 0;
  std::uint8_t rnr_timer = 0;
  // To RTS.
  std::uint32_t requester_reads = 0;
  std::uint8_t rnr_retries = rnr_retry_forever;
  std::uint8_t retries = 7;
  std::uint8_t ack_timeout = 14;
  std::uint32_t send_psn = 0;
  // To INIT.
  std::uint8_t port = 1;
  std::uint8_t pkey_index = 0;
  std::uint32_t qkey = 0;  ///< And any later one.
  // To RTR.
  Route route;
  std::uint32_t receive_psn = 0;
  /// From RTS to drained: whether to raise an event when no send is left in progress.
  bool announce_drained = false;
};

/// With the MTU, read limit and RNR timer of the parameters.
QpAttributes default_qp_attributes(const DriverParams& params, Qpn remote);

/// With as many entries and inline bytes as the WQEs of such a QP have room for.
QpCapacity filled_up(QpCapacity capacity, const DeviceLimits& limits);

/// How many requests of a batch were posted, and why the next was not.
struct PostResult {
  Errno error = Errno::ok;
  std::size_t posted = 0;
};

/// An RC, UC or UD queue pair.
class Qp {
 public:
  static Result<std::unique_ptr<Qp>> create(ProtectionDomain& pd, Cq& send_cq, Cq& receive_cq,
                                            const QpCapacity& capacity);
  Qp(const Qp&) = delete;
  Qp& operator=(const Qp&) = delete;
  ~Qp();

  Qpn number() const { return number_; }
  /// As far as the driver has heard.
  QpState state() const { return state_; }

  /// EINVAL for a transition that does not exist. Going to reset drops outstanding work and its completions.
  Errno modify(QpState to, const QpAttributes& attributes = {});
  /// From reset, through INIT and RTR, to RTS.
  Errno connect(const QpAttributes& attributes);
  /// QUERY_QP.
  Result<QpContext> query();
  /// The handler runs in interrupt context, for each event about the QP.
  void on_event(std::function<void(EventType)> handler) { handler_ = std::move(handler); }

  /// A batch has one doorbell. Neither yields. ENOMEM when the queue is full.
  PostResult post_send(std::span<const SendRequest> requests);
  PostResult post_receive(std::span<const ReceiveRequest> requests);
  Errno post_send(const SendRequest& request) { return post_send({&request, 1}).error; }
  Errno post_receive(const ReceiveRequest& request) { return post_receive({&request, 1}).error; }

  bool may_send() const { return state_ >= QpState::rts; }
  SendQueue& send_queue() { return *send_; }
  const ReceiveQueue& receive_queue() const { return *receive_; }

  /// For whoever takes its completions.
  void* owner = nullptr;

  // For the driver.
  void notify(EventType event);
  Completion complete(const Cqe& cqe);

 private:
  Qp(ProtectionDomain& pd, Cq& send_cq, Cq& receive_cq, Ring ring);
  void start_queues(QueueShape send, QueueShape receive);
  Errno reset();
  QpContext context_for(QpState to, const QpAttributes& attributes) const;

  ProtectionDomain::Membership pd_;
  Driver& driver_;
  Cq& send_cq_;
  Cq& receive_cq_;
  Srq* srq_ = nullptr;
  Ring ring_;
  Qpn number_{};
  QpState state_ = QpState::reset;
  Transport transport_ = Transport::rc;
  bool signal_every_send_ = false;
  std::optional<SendQueue> send_;
  std::optional<ReceiveQueue> receive_;
  std::function<void(EventType)> handler_;
};

}  // namespace hcasim
