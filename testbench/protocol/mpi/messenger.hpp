#pragma once

#include <deque>
#include <map>

#include "base/fifo.hpp"
#include "testbench/protocol/requester.hpp"
#include "testbench/protocol/responder.hpp"

namespace hcasim {

/// A rank's sends and receives. A small message goes eagerly, copied through message buffers. A large one is
/// a rendezvous: the sender announces it, the matching receive exposes its buffer and sends requests, and the
/// sender registers its own buffer and writes.
class Messenger {
 public:
  struct Posting {
    Event buffer;  ///< Its direction, size and place.
    Rank peer = 0;
    std::uint64_t match = 0;
    Time posted;
    std::uint64_t cookie = 0;
    bool of_collective = false;  ///< Then its size may be derived, and differ from the other end's.
  };
  using EndHandler = std::function<void(std::uint64_t cookie, const IoRecord&)>;

  static ConnectionShape shape_for(const RunParams& params, const ModeInfo& mode,
                                   std::uint32_t inline_capacity, std::uint32_t peers);
  /// The mode has one for each receiving slot, and one for each sending thread.
  static std::uint32_t mode_slots(const RunParams& params) {
    return params.protocol.slots + params.server.threads;
  }

  /// `peers` are sorted, and each has the side's connection of that number. `on_end` runs on a thread of the
  /// node.
  Messenger(Side& side, Rank rank, std::span<const Rank> peers, const ServerParams& sending,
            Instruments instruments, EndHandler on_end);

  void post(Posting&& posting);

  const Requester& requester() const { return requester_; }
  /// The limit that it last met; empty if it has met none.
  std::string failure_cause() const;
  /// Describes the first message that was larger than its receive; empty if there was none.
  const std::string& first_overrun() const { return first_overrun_; }
  /// The postings that wait for their peer, oldest first.
  std::vector<const Posting*> unmatched() const;

 private:
  /// A connection, and the number that a message on it must match.
  using Channel = std::pair<std::uint32_t, std::uint64_t>;
  /// Eager messages and announcements on one connection, which may not outrun the receiver's buffers.
  struct Credits {
    explicit Credits(Platform& platform, std::uint32_t buffers) : free(platform, buffers) {}

    Semaphore free;
    std::uint32_t next_buffer = 0;
    std::uint32_t to_return = 0;
  };
  struct Rendezvous {
    Posting send;
    IoRecord record;
    std::uint64_t bytes_begun = 0;
    std::uint64_t bytes_ended = 0;
  };

  std::uint32_t connection_to(Rank peer) const;
  void on_message(const Message& message);
  bool make_call();
  void send(Posting& posting);
  void receive(Posting& posting);
  bool take_arrival();
  void deliver(Posting& receive, const Message& message);
  bool touch_buffer(const Event& buffer);
  void return_credit(std::uint32_t connection);
  bool serve_request(std::uint32_t thread);
  void end(const Posting& posting, IoRecord record, const PhaseEnds& phases);
  void end_receive(const Requester::Io& io);
  void occupy(TransferId transfer, const Event& buffer) const;

  Side& side_;
  Platform& platform_;
  Rank rank_;
  std::vector<Rank> peers_;
  Time serve_cost_;
  Verifier* verifier_;
  EndHandler on_end_;
  std::string failure_cause_;
  std::string first_overrun_;

  std::deque<Posting> calls_;
  Fifo<Message> arrivals_;
  Fifo<Message> requests_;
  std::deque<Credits> credits_;
  std::uint32_t messages_sent_ = 0;
  std::multimap<Channel, Posting> expected_;
  std::multimap<Channel, Message> unexpected_;
  std::map<std::uint32_t, Rendezvous> announced_;  ///< By the message's number.

  Requester requester_;
  std::deque<Responder> responders_;
  Workers calling_;
  Workers arriving_;
  Workers serving_;
};

}  // namespace hcasim
