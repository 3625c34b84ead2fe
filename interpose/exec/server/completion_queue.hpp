#pragma once

#include <memory>
#include <utility>

#include "host_driver/verbs/cq.hpp"
#include "interpose/exec/message.hpp"
#include "interpose/exec/protocol.hpp"

namespace hcasim::exec {

/// A completion channel, or a context's queue of asynchronous events.
class EventPipe {
 public:
  /// Holding the reading end too means that a write never raises SIGPIPE.
  EventPipe(Descriptor reader, Descriptor writer);

  /// A pipe holds thousands. If the program leaves that many unread, later ones are lost.
  void send(Notice notice) { sent_ = ::write(writer_.get(), &notice, sizeof notice) > 0 || sent_; }
  /// Whether there has been an event since the last call.
  bool take_sent() { return std::exchange(sent_, false); }

 private:
  Descriptor reader_;
  Descriptor writer_;
  bool sent_ = false;
};

struct CompletionQueue {
  std::shared_ptr<EventPipe> channel;
  std::unique_ptr<Cq> cq;
  std::uint32_t users = 0;  ///< Work queues that complete here.
  Time found_empty = Time::never();
};

ibv_wc_status verbs_status(Syndrome syndrome);
ibv_wc_opcode verbs_opcode(const Completion& completion);
ibv_event_type verbs_event(EventType event);

}  // namespace hcasim::exec
