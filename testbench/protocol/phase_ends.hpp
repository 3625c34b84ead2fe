#pragma once

#include <algorithm>

#include "base/probe_listener.hpp"

namespace hcasim {

/// When each phase of an I/O or a request ended. One that has no end of its own takes no time.
class PhaseEnds {
 public:
  void set(Phase phase, Time at) { ends_[static_cast<std::size_t>(phase)] = at; }

  /// Makes the record's phases run from its issue up to `finished`.
  void write_to(IoRecord& record, Time finished) const {
    Time begin = record.issued;
    for (std::size_t phase = 0; phase < ends_.size(); ++phase) {
      const Time end = phase + 1 == ends_.size() ? finished : std::clamp(ends_[phase], begin, finished);
      record.phases[phase] = end - begin;
      begin = end;
    }
    record.finished = finished;
  }

 private:
  std::array<Time, count_of<Phase>> ends_{};
};

}  // namespace hcasim
