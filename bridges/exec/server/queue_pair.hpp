#pragma once

#include <deque>
#include <memory>
#include <vector>

#include "bridges/exec/message.hpp"
#include "bridges/exec/server/card.hpp"
#include "bridges/exec/server/event_pipe.hpp"
#include "bridges/exec/server/posted_work.hpp"
#include "host_driver/verbs/address_book.hpp"
#include "host_driver/verbs/cq.hpp"
#include "host_driver/verbs/qp.hpp"
#include "host_driver/verbs/srq.hpp"

namespace hcasim::exec {

struct CompletionQueue {
  std::shared_ptr<EventPipe> channel;
  std::unique_ptr<Cq> cq;
  std::uint32_t users = 0;  ///< Work queues that complete here.
  Time found_empty = Time::never();
};

struct Domain {
  std::unique_ptr<ProtectionDomain> pd;
  AddressBook address_book{*pd};
  std::map<Handle, DatagramSegment> addresses;
};

struct SharedQueue {
  std::shared_ptr<Domain> domain;
  std::unique_ptr<Srq> srq;
  ibv_srq_attr attributes{};
  PostedReceives receives;
};

/// A program's QP: the driver's, with the attributes and the outstanding work as verbs describe them.
class QueuePair {
 public:
  /// What it must not outlive.
  struct Parts {
    std::shared_ptr<Domain> domain;
    std::shared_ptr<CompletionQueue> send_cq;
    std::shared_ptr<CompletionQueue> receive_cq;
    std::shared_ptr<EventPipe> events;
    std::shared_ptr<SharedQueue> shared;  ///< May be null.
  };

  QueuePair(Card& card, RunTrace& trace, Parts parts, std::unique_ptr<Qp> qp, ibv_qp_type type,
            Handle handle);
  QueuePair(const QueuePair&) = delete;
  QueuePair& operator=(const QueuePair&) = delete;
  ~QueuePair();

  std::uint32_t number() const { return raw(qp_->number()); }
  Card& card() const { return card_; }
  /// The QP that this one sends to, if there is one.
  std::shared_ptr<QueuePair> target() const;
  bool is_connecting() const { return qp_->state() == QpState::reset || qp_->state() == QpState::init; }
  bool is_in_a_group() const { return !groups_.empty(); }

  /// These return an errno.
  int modify(const ModifyArguments& change);
  int query(ibv_qp_attr& attributes);
  int attach(Gid group);
  int detach(Gid group);
  /// As a connection manager does when the other end has gone.
  void disconnect();

  /// `list` is Work after Work. The answer's number is how many were posted.
  Answer post_send(ThreadName who, Message& list);
  Answer post_receive(Message& list) { return receives_.post(*qp_, list); }
  int post_bind(SendRequest request, std::uint64_t id, std::uint32_t flags);
  ibv_wc complete(ThreadName who, const Completion& completion);

 private:
  /// Nothing if the opcode or the address handle does not exist. A datagram's address is put in `addresses`.
  std::optional<SendRequest> request_for(const Work& work, std::deque<DatagramSegment>& addresses) const;
  Posted take_send(std::uint64_t serial);
  void trace_post(const SendRequest& request, Posted& posted, Time begin);
  void trace_receive(ThreadName who, const Posted& posted, std::uint32_t bytes);
  Time now() const { return card_.node.cpu.now(); }

  Card& card_;
  RunTrace& trace_;
  Parts parts_;
  std::unique_ptr<Qp> qp_;
  ibv_qp_type type_;
  Handle handle_;
  ibv_qp_attr attributes_{};
  std::uint64_t serials_ = 0;
  std::deque<Posted> sends_;
  PostedReceives receives_;
  std::vector<Gid> groups_;
};

}  // namespace hcasim::exec
