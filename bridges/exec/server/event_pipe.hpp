#pragma once

#include <fcntl.h>

#include <utility>

#include "bridges/descriptor.hpp"
#include "bridges/exec/protocol.hpp"

namespace hcasim::exec {

/// A completion channel, or a context's queue of asynchronous events.
class EventPipe {
 public:
  /// Holding the reading end too means that a write never raises SIGPIPE.
  EventPipe(Descriptor reader, Descriptor writer) : reader_(std::move(reader)), writer_(std::move(writer)) {
    ::fcntl(writer_.get(), F_SETFL, O_NONBLOCK);
  }

  /// A pipe holds thousands. If the program leaves that many unread, later ones are lost.
  void send(Notice notice) { sent_ = ::write(writer_.get(), &notice, sizeof notice) > 0 || sent_; }
  /// Whether there has been an event since the last call.
  bool take_sent() { return std::exchange(sent_, false); }

 private:
  Descriptor reader_;
  Descriptor writer_;
  bool sent_ = false;
};

}  // namespace hcasim::exec
