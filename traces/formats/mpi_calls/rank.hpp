#pragma once

#include <span>
#include <string>
#include <unordered_map>

#include "traces/formats/mpi_calls/communicators.hpp"

namespace hcasim::traces {

/// Turns the calls in one rank's file into I/Os, collectives and waits.
class MpiRank {
 public:
  explicit MpiRank(Sink& sink);

  MpiCommunicators& communicators() { return communicators_; }
  /// Throws BadRecord. Requests that are not outstanding are passed over.
  void take(const MpiCall& call);
  /// The file has ended.
  void finish();

  std::optional<std::uint64_t> oldest(std::span<const std::uint64_t> requests) const;
  bool is_persistent(std::uint64_t request) const { return persistent_.contains(request); }

 private:
  struct Message {
    Direction direction = Direction::read;
    MpiSide side;
    SharedCommunicator communicator;
    bool buffered = false;
  };
  /// Its status may yet name its sender and tag, or say that it was cancelled.
  struct PostedReceive {
    Sink::Place place;
    Stamp start = 0;
    Time duration;
    std::string thread;
    Message message;
    bool cancel_asked = false;
  };
  struct Request {
    std::uint64_t tag = 0;
    std::optional<PostedReceive> receive;
  };

  Message message_of(const MpiCall& call, Direction direction) const;
  /// Nothing if the message moves nothing and meets nobody.
  std::optional<Event> event_of(const Message& message, const MpiStatus* status);

  void transfer(const MpiCall& call, Direction direction);
  void exchange(const MpiCall& call);
  void collective(const MpiCall& call);
  void start(const MpiCall& call);
  void begin(const MpiMoment& moment, const Message& message, std::uint64_t handle);
  /// Makes room for a new request with this handle.
  Request& open(const MpiMoment& moment, std::uint64_t handle);
  void wait(const MpiMoment& moment, std::span<const std::uint64_t> handles,
            std::span<const MpiStatus> statuses);
  void cancel(std::uint64_t handle);
  void free_request(std::uint64_t handle);
  /// Puts a posted receive in its place. False if it turned out to be none.
  bool settle(Request& request, const MpiStatus* status);
  void settle_overdue();
  void settle_all();

  Origin origin_of(std::string_view thread) const;
  void emit(const MpiMoment& moment, Event event) {
    sink_.emit(moment.start, origin_of(moment.thread), std::move(event));
  }

  Sink& sink_;
  std::string name_;
  MpiCommunicators communicators_;
  std::unordered_map<std::uint64_t, Request> requests_;
  std::unordered_map<std::uint64_t, Message> persistent_;
  std::uint64_t last_tag_ = 0;
};

}  // namespace hcasim::traces
