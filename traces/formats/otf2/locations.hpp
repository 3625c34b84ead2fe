#pragma once

#include <cstdint>
#include <map>
#include <optional>
#include <string>

#include "traces/formats/otf2/collectives.hpp"
#include "traces/formats/otf2/ranks.hpp"
#include "traces/reading/format.hpp"

namespace hcasim::traces {

struct Otf2Event {
  /// Those from `isend` on name a request.
  enum class Kind : std::uint8_t {
    enter,
    leave,
    send,
    receive,
    collective_begin,
    collective_end,
    isend,
    isend_complete,
    irecv_request,
    irecv,
    cancelled,
    icollective_request,
    icollective_complete,
  };

  Kind kind = Kind::enter;
  std::uint64_t location = 0;
  std::uint64_t ticks = 0;
  std::uint64_t length = 0;
  std::uint64_t request = 0;
  std::optional<std::uint64_t> communicator;
  std::optional<std::uint64_t> partner;  ///< The peer or the root, by its number in the communicator.
  std::optional<std::uint64_t> partner_location;  ///< Text has it, even without definitions.
  std::uint32_t tag = 0;
  std::optional<CollectiveOp> op;  ///< Empty for one that moves no data, such as making a communicator.
  Otf2Totals totals;

  bool has_request() const { return kind >= Kind::isend; }
};

/// Turns the events of an archive, or of its text, into I/Os, collectives and waits. A location is a stream.
class Otf2Locations {
 public:
  explicit Otf2Locations(Sink& sink) : sink_(sink), collectives_(sink) {}

  void set_clock(std::uint64_t ticks_per_second);
  Otf2Ranks& ranks() { return ranks_; }
  void take(const Otf2Event& event);
  void finish();

 private:
  /// Where a receive or a collective began. What it was is logged only when it ends.
  struct Beginning {
    Sink::Place place;
    Stamp stamp = 0;
  };
  struct Thread {
    std::string name;
    std::string process;
    std::optional<Rank> rank;
    std::optional<Stamp> blocked_since;  ///< The last step within the current call; empty between calls.
    /// The next step ends this event, and so gives its duration.
    std::optional<Event> held;
    Stamp held_at = 0;
    bool exchanging = false;  ///< The send of an MPI_Sendrecv is still to be waited for.
    std::map<std::uint64_t, Beginning> beginnings;  ///< By tag.

    Origin origin() const {
      return {.stream = name, .space = process, .process_id = process, .rank = process, .world_rank = rank};
    }
  };

  Thread& at(std::uint64_t location);
  Stamp stamp_of(std::uint64_t ticks);
  /// `since` is the thread's step before, if that was in the same call; otherwise it is `now`.
  void step(Thread& thread, const Otf2Event& event, Stamp since, Stamp now);
  Event message_of(const Thread& thread, const Otf2Event& event, Direction direction,
                   std::uint64_t tag = 0) const;
  std::optional<Rank> partner_of(const Thread& thread, const Otf2Event& event) const;
  void begin(Thread& thread, std::uint64_t tag, Stamp now);
  void abandon(Thread& thread, std::uint64_t tag);
  void end_receive(Thread& thread, const Otf2Event& event, Stamp since, Stamp now);
  void end_collective(Thread& thread, const Otf2Event& event, Stamp since, Stamp now);
  std::optional<CollectiveCall> call_of(const Thread& thread, const Otf2Event& event) const;
  void give_up_overdue();
  void release(Thread& thread, Stamp now);
  void emit_wait(const Thread& thread, std::uint64_t tag, Stamp since, Stamp now);

  Sink& sink_;
  std::uint64_t ticks_per_second_ = 0;
  Otf2Ranks ranks_;
  std::map<std::uint64_t, Thread> threads_;
  Otf2Collectives collectives_;
};

/// Throws an InputError that says what to do if the program was built without the OTF2 library.
std::unique_ptr<Reader> make_otf2_archive_reader(Sink& sink);

}  // namespace hcasim::traces
