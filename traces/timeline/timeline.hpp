#pragma once

#include <deque>
#include <exception>
#include <functional>
#include <map>
#include <memory>
#include <string>
#include <vector>

#include "base/error.hpp"
#include "traces/timeline/writer.hpp"

namespace hcasim {

/// The part of a run to record, counted from the timeline's beginning.
struct TimelineWindow {
  Time from;
  Time to = Time::never();
};

/// Reads "2ms..3ms", "2ms.." or "..3ms". Throws InputError.
TimelineWindow parse_timeline_window(std::string_view text, const Location& where);

struct TimelineRequest {
  std::vector<std::string> paths;  ///< The ending of each gives its format: .json, .vcd or .csv.
  TimelineWindow window;
  /// For a simulation without I/Os to stop at: told at once if writing fails. It must not throw.
  std::function<void(std::exception_ptr)> on_failure;
  std::vector<std::string> nodes;  ///< Those to record; all if empty.

  bool wants(std::string_view node) const;
};

/// Throws what a Timeline's constructor would, and writes nothing.
void check_timeline_paths(const TimelineRequest& request);
/// Throws InputError if the request names a node that the run does not have.
void check_timeline_nodes(const TimelineRequest& request, const std::vector<std::string>& nodes);

/// Listens to any number of nodes and streams what they do into files, which appear at `finish`.
/// If writing fails, the next I/O to be reported throws the InputError, and so stops the simulation.
class Timeline {
 public:
  /// Throws InputError for an unknown ending or a path that cannot be written.
  explicit Timeline(const TimelineRequest& request);
  ~Timeline();
  Timeline(const Timeline&) = delete;
  Timeline& operator=(const Timeline&) = delete;

  /// The listener for that node's probe. The first node's `start` is the timeline's zero.
  ProbeListener& add_node(std::string_view name, Time start);
  /// Throws InputError if a file could not be written, now or earlier, or the window held none of the run.
  void finish(Time end);

 private:
  class NodeListener;

  /// The last name seen at an address, which saves the search.
  struct RecentName {
    std::string_view text;
    std::uint32_t index = 0;
  };

  template <typename Call>
  void tell_writers(const Call& call);
  void throw_if_failed() const;
  Tick tick_of(Time time) const;
  bool in_window(Time begin, Time end) const;
  std::uint32_t name_index(std::string_view name);
  std::uint32_t look_up_name(std::string_view name);
  void add_span(std::uint32_t track, const Span& span);
  void add_phase(Slice slice, const Span& span);
  void end_request();

  TimelineWindow window_;
  std::function<void(std::exception_ptr)> on_failure_;
  Time zero_;
  TimelineLegend legend_;
  std::deque<TextSink> files_;
  std::vector<std::unique_ptr<TimelineWriter>> writers_;
  std::vector<std::unique_ptr<NodeListener>> nodes_;
  std::map<std::string, std::uint32_t, std::less<>> name_indices_;
  std::array<RecentName, 1024> recent_names_{};
  std::vector<Tick> request_ends_;  ///< By track.
  IoId request_io_ = IoId::none;
  std::vector<Slice> request_phases_;
  std::exception_ptr failure_;
};

}  // namespace hcasim
