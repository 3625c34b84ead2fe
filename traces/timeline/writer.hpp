#pragma once

#include <cstdint>
#include <memory>
#include <span>
#include <string>
#include <vector>

#include "base/probe_listener.hpp"
#include "traces/timeline/text_sink.hpp"

namespace hcasim {

/// Nanoseconds since the timeline began. Perfetto resolves nothing finer.
using Tick = std::int64_t;

struct TimelineTrack {
  std::uint32_t node = 0;
  std::string name;
};

/// What the indices in a timeline's events stand for. It only grows.
struct TimelineLegend {
  std::vector<std::string> nodes;
  std::vector<TimelineTrack> tracks;
  std::vector<std::string> names;
};

/// A span that has been cut to the window.
struct Slice {
  std::uint32_t track = 0;
  std::uint32_t name = 0;
  Tick begin = 0;
  Tick end = 0;
  std::uint64_t bytes = 0;
};

/// One file format. Slices come roughly in order; the levels of one gauge come in order. Any call may throw
/// InputError.
class TimelineWriter {
 public:
  virtual ~TimelineWriter() = default;

  virtual bool wants_slices() const { return true; }
  virtual void slice(const Slice& /*slice*/) {}
  /// The phases of one request, in order. None of them is empty.
  virtual void request(IoId /*io*/, std::span<const Slice> phases) {
    for (const Slice& phase : phases) slice(phase);
  }
  virtual void level(std::uint32_t /*node*/, Gauge /*gauge*/, Tick /*at*/, std::int64_t /*level*/) {}
  /// Their times count from the timeline's beginning.
  virtual void command(std::uint32_t /*node*/, const CommandRecord& /*command*/) {}
  virtual void io(std::uint32_t /*node*/, const IoRecord& /*io*/) {}
  /// Writes all that remains.
  virtual void finish(Tick /*end*/) {}
};

std::unique_ptr<TimelineWriter> make_chrome_writer(TextSink& sink, const TimelineLegend& legend);
std::unique_ptr<TimelineWriter> make_vcd_writer(TextSink& sink, const TimelineLegend& legend);
std::unique_ptr<TimelineWriter> make_csv_writer(TextSink& sink, const TimelineLegend& legend);

}  // namespace hcasim
