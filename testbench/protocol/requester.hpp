#pragma once

#include <deque>
#include <functional>
#include <optional>
#include <string>

#include "testbench/audit/verifier.hpp"
#include "testbench/protocol/phase_ends.hpp"
#include "testbench/protocol/side.hpp"
#include "testbench/protocol/workers.hpp"
#include "testbench/results/service_times.hpp"

namespace hcasim {

/// What watches a run from outside its nodes.
struct Instruments {
  ServiceTimes& service_times;
  Verifier* verifier = nullptr;
};

/// The end that exposes its buffers: a client, or a rank that receives. A thread for each slot exposes a part
/// of an I/O, sends a request that names its chunks, sleeps until the reply, and withdraws the buffer.
class Requester {
 public:
  struct Io {
    Event event;
    IoRecord record;
    TransferId transfer{};
    std::uint64_t subject = 0;
    /// Needed if all connections share the slots. Otherwise each has slots of its own, and takes any I/O.
    std::uint32_t connection = 0;
    std::uint64_t cookie = 0;  ///< For whoever started it.
  };
  enum class Slots : std::uint8_t { for_each_connection, shared };

  /// `name` is that of its tracks in a timeline. `on_end` runs on the thread that ended the I/O, and may
  /// start another.
  Requester(Side& side, std::string name, Slots slots, Instruments instruments,
            std::function<void(const Io&)> on_end);

  std::uint32_t slots() const { return static_cast<std::uint32_t>(requests_.size()); }
  Workers& threads() { return threads_; }
  void start(Io&& io);
  void on_reply(const Message& reply);

  /// The limit that this end last met; empty if it has met none.
  const std::string& failure_cause() const { return failure_cause_; }
  /// Whether an I/O above the inline limit has travelled in messages.
  bool sent_large_inline() const { return sent_large_inline_; }

 private:
  struct OpenIo : Io {
    bool acquired = false;
    std::uint64_t bytes_open = 0;
  };
  /// The part of an I/O that no request has taken yet.
  struct Remainder {
    OpenIo* io = nullptr;
    std::uint64_t offset = 0;
  };
  struct Request {
    OpenIo* io = nullptr;
    std::uint32_t offset = 0;
    std::uint32_t length = 0;
    std::uint32_t connection = 0;
    std::uint32_t slot_on_connection = 0;
    Exposure exposure;
    std::vector<Extent> extents;
    ThreadId thread{};
    bool exposed = false;
    std::optional<Message> reply;
    PhaseEnds phases;

    bool is_read() const { return io->event.direction == Direction::read; }
    bool is_inline() const { return exposed && exposure.chunks.empty(); }
  };

  /// Null for an I/O that is small enough to be copied.
  Mode* mode_for(const Io& io) const;
  bool work_on_next(std::uint32_t slot);
  void take_part(Request& request, Remainder part);
  bool expose(Request& request);
  void exchange(Request& request);
  void withdraw(Request& request);
  void finish(Request& request, Time taken);
  void draw(const Request& request, const IoRecord& record, Time taken);
  void close(OpenIo& io);

  Side& side_;
  Platform& platform_;
  Probe& probe_;
  std::string name_;
  Slots sharing_;
  Instruments instruments_;
  std::function<void(const Io&)> on_end_;
  std::vector<Request> requests_;
  Workers threads_;

  std::deque<OpenIo> ios_;
  std::vector<OpenIo*> free_ios_;
  std::deque<Remainder> waiting_;
  /// The thread that is ending an I/O will take the next, so none need wake.
  bool closer_takes_next_ = false;
  bool sent_large_inline_ = false;
  std::string failure_cause_;
  std::vector<Extent> scratch_;
  std::vector<TrackId> tracks_;
};

}  // namespace hcasim
