#pragma once

#include <deque>
#include <memory>
#include <vector>

#include "bridges/exec/message.hpp"
#include "bridges/exec/server/card.hpp"
#include "bridges/exec/server/event_pipe.hpp"
#include "bridges/exec/server/run_trace.hpp"
#include "host_driver/verbs/cq.hpp"
#include "host_driver/verbs/qp.hpp"

namespace hcasim::exec {

struct CompletionQueue {
  std::shared_ptr<EventPipe> channel;
  std::unique_ptr<Cq> cq;
  std::uint32_t users = 0;  ///< Work queues that complete here.
  Time found_empty = Time::never();
};

/// A program's QP: the driver's, with the attributes and the outstanding work as verbs describe them.
class QueuePair {
 public:
  /// What it must not outlive.
  struct Parts {
    std::shared_ptr<ProtectionDomain> pd;
    std::shared_ptr<CompletionQueue> send_cq;
    std::shared_ptr<CompletionQueue> receive_cq;
    std::shared_ptr<EventPipe> events;
  };

  QueuePair(Card& card, RunTrace& trace, Parts parts, std::unique_ptr<Qp> qp, Handle handle);
  QueuePair(const QueuePair&) = delete;
  QueuePair& operator=(const QueuePair&) = delete;
  ~QueuePair();

  std::uint32_t number() const { return raw(qp_->number()); }
  Card& card() const { return card_; }
  /// The QP that this one sends to, if there is one.
  std::shared_ptr<QueuePair> target() const;
  bool is_connecting() const { return qp_->state() == QpState::reset || qp_->state() == QpState::init; }
  /// How long it retries a message that nobody answers.
  Time patience() const;

  /// These return an errno.
  int modify(const ModifyArguments& change);
  int query(ibv_qp_attr& attributes);
  /// As a connection manager does when the other end has gone.
  void disconnect();

  /// `list` is Work after Work. The answer's number is how many were posted.
  Answer post_send(ThreadName who, Message& list);
  Answer post_receive(Message& list);
  int post_bind(SendRequest request, std::uint64_t id, std::uint32_t flags);
  ibv_wc complete(ThreadName who, const Completion& completion);

 private:
  struct Posted {
    std::uint64_t id = 0;
    std::uint64_t serial = 0;  ///< The driver's id for it, as programs repeat theirs.
    Time at;
    std::vector<Chunk> chunks;
    ThreadName poster;
    std::uint64_t first_tag = 0;  ///< In the trace each chunk is an I/O.
  };

  Posted read_work(const Work& work, Message& list);
  void trace_post(const SendRequest& request, Posted& posted, Time begin);
  void trace_receive(ThreadName who, const Posted& posted, std::uint32_t bytes);
  /// Null if the path leads nowhere.
  Card* destination(const ibv_qp_attr& attributes) const;
  Time now() const { return card_.node.cpu.now(); }

  Card& card_;
  RunTrace& trace_;
  Parts parts_;
  std::unique_ptr<Qp> qp_;
  Handle handle_;
  ibv_qp_attr attributes_{};
  std::uint64_t serials_ = 0;
  std::deque<Posted> sends_;
  std::deque<Posted> receives_;
};

}  // namespace hcasim::exec
