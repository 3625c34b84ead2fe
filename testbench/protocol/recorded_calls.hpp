#pragma once

#include "host_driver/modes/mode.hpp"
#include "traces/event.hpp"

namespace hcasim {

/// A mode that also derives from this is given the registrations and binds that a trace recorded.
class RecordedCalls {
 public:
  virtual ~RecordedCalls() = default;

  /// A `reg`, `dereg` or `bind` event, whose memory is at `address`. It runs on a thread that may sleep.
  virtual void replay(const Event& call, VirtualAddress address) = 0;
};

inline bool is_recorded_call(EventKind kind) {
  return kind == EventKind::reg || kind == EventKind::dereg || kind == EventKind::bind;
}

}  // namespace hcasim
