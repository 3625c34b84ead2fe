#pragma once

#include <cstdint>
#include <map>
#include <optional>
#include <string>

#include "traces/reading/format.hpp"

namespace hcasim::traces {

struct Otf2Event {
  enum class Kind : std::uint8_t { enter, leave, send, isend, isend_complete, receive, collective };

  Kind kind = Kind::enter;
  std::uint64_t location = 0;
  std::uint64_t ticks = 0;
  std::uint64_t length = 0;
  std::uint64_t request = 0;
};

/// Turns the events of an archive, or of its text, into I/Os and waits. A location is a stream.
class Otf2Locations {
 public:
  explicit Otf2Locations(Sink& sink) : sink_(sink) {}

  void set_clock(std::uint64_t ticks_per_second);
  /// A group is a process, and tracers number the groups by rank.
  void set_group(std::uint64_t location, std::uint64_t group) { at(location).group = std::to_string(group); }
  void take(const Otf2Event& event);
  void finish();

 private:
  struct Thread {
    std::string name;
    std::string group;
    std::optional<Stamp> blocked_since;  ///< The last step within the current call; empty between calls.
    /// The next step ends this event, and so gives its duration.
    std::optional<Event> held;
    Stamp held_at = 0;
  };

  Thread& at(std::uint64_t location);
  Stamp stamp_of(std::uint64_t ticks);
  void release(Thread& thread, Stamp now);
  void emit(const Thread& thread, Stamp stamp, Event event);

  Sink& sink_;
  std::uint64_t ticks_per_second_ = 0;
  std::map<std::uint64_t, Thread> threads_;
};

/// Throws an InputError that says what to do if the program was built without the OTF2 library.
std::unique_ptr<Reader> make_otf2_archive_reader(Sink& sink);

}  // namespace hcasim::traces
