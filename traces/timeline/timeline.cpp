#include "traces/timeline/timeline.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <filesystem>

#include "base/quantity.hpp"
#include "base/text.hpp"

namespace hcasim {
namespace {

using MakeWriter = std::unique_ptr<TimelineWriter> (*)(TextSink&, const TimelineLegend&);

MakeWriter timeline_format_of(const std::string& path) {
  const std::string name = lower_case(path);
  if (name.ends_with(".json")) return make_chrome_writer;
  if (name.ends_with(".vcd")) return make_vcd_writer;
  if (name.ends_with(".csv")) return make_csv_writer;
  throw InputError({"--timeline"}, path, "a name that ends in .json (Perfetto), .vcd (GTKWave) or .csv");
}

/// Many nodes are numbered in order, so the first and last few stand for them all.
std::string node_list(std::span<const std::string> nodes) {
  constexpr std::size_t most_listed = 16;
  constexpr std::size_t at_each_end = 3;
  if (nodes.size() <= most_listed) return join(nodes, ", ");
  return fmt::format("{}, ..., {}", join(nodes.first(at_each_end), ", "),
                     join(nodes.last(at_each_end), ", "));
}

}  // namespace

bool TimelineRequest::wants(std::string_view node) const {
  return nodes.empty() || std::find(nodes.begin(), nodes.end(), node) != nodes.end();
}

void check_timeline_nodes(const TimelineRequest& request, const std::vector<std::string>& nodes) {
  for (const std::string& name : request.nodes) {
    if (std::find(nodes.begin(), nodes.end(), name) != nodes.end()) continue;
    throw InputError({"--timeline-nodes"},
                     fmt::format("there is no node {}; this run has {}", quote(name), node_list(nodes)));
  }
}

TimelineWindow parse_timeline_window(std::string_view text, const Location& where) {
  const std::size_t dots = text.find("..");
  if (dots == std::string_view::npos) throw InputError(where, text, "FROM..TO, such as 2ms..3ms");
  TimelineWindow window;
  if (const auto from = trim(text.substr(0, dots)); !from.empty()) window.from = parse_time(from, where);
  if (const auto to = trim(text.substr(dots + 2)); !to.empty()) window.to = parse_time(to, where);
  if (window.to <= window.from) throw InputError(where, text, "a window that ends after it begins");
  return window;
}

void check_timeline_paths(const TimelineRequest& request) {
  for (const std::string& path : request.paths) {
    timeline_format_of(path);
    // The reader of a named pipe would take a trial opening for the whole file.
    std::error_code unknown;
    if (!std::filesystem::is_fifo(path, unknown)) const Timeline trial({{path}});
  }
}

// A failure is kept for later: spans come from destructors too, and from SystemC methods, out of which an
// exception loses its type.
template <typename Call>
void Timeline::tell_writers(const Call& call) {
  try {
    for (const auto& writer : writers_) call(*writer);
  } catch (const InputError&) {
    failure_ = std::current_exception();
    writers_.clear();
    files_.clear();
    if (on_failure_) on_failure_(failure_);
  }
}

void Timeline::throw_if_failed() const {
  if (failure_) std::rethrow_exception(failure_);
}

class Timeline::NodeListener final : public ProbeListener {
 public:
  NodeListener(Timeline& timeline, std::uint32_t node) : timeline_(timeline), node_(node) {}

  bool wants_timeline() const override {
    return std::any_of(timeline_.writers_.begin(), timeline_.writers_.end(),
                       [](const auto& writer) { return writer->wants_slices(); });
  }

  void on_track(TrackId track, std::string_view name) override {
    const auto index = static_cast<std::size_t>(track);
    tracks_.resize(std::max(tracks_.size(), index + 1));
    tracks_[index] = static_cast<std::uint32_t>(timeline_.legend_.tracks.size());
    timeline_.legend_.tracks.push_back({node_, std::string(name)});
    timeline_.request_ends_.push_back(0);
  }

  void on_span(const Span& span) override {
    if (timeline_.in_window(span.begin, span.end))
      timeline_.add_span(tracks_[static_cast<std::size_t>(span.track)], span);
  }

  void on_level(Gauge gauge, Time at, std::int64_t level) override {
    Reading& last = readings_[static_cast<std::size_t>(gauge)];
    if (level == last.level) return;
    // Threads run ahead of each other by a little, but each level builds on the one reported before it.
    last.at = std::max(last.at, at);
    if (last.at - timeline_.zero_ > timeline_.window_.to) return;
    const bool inside = last.at - timeline_.zero_ > timeline_.window_.from;
    if (inside) open(gauge, true);
    last.level = level;
    if (inside) tell_level(gauge, timeline_.tick_of(last.at));
  }

  void on_command(const CommandRecord& command) override {
    if (!timeline_.in_window(command.called, command.called + command.total)) return;
    CommandRecord shifted = command;
    shifted.called -= timeline_.zero_;
    timeline_.tell_writers([&](TimelineWriter& writer) { writer.command(node_, shifted); });
  }

  void on_io(const IoRecord& io) override {
    timeline_.throw_if_failed();
    if (!timeline_.in_window(io.issued, io.finished)) return;
    IoRecord shifted = io;
    shifted.issued -= timeline_.zero_;
    shifted.finished -= timeline_.zero_;
    timeline_.tell_writers([&](TimelineWriter& writer) { writer.io(node_, shifted); });
  }

  // A server has no I/Os of its own to stop at.
  void on_service(const ServiceRecord& /*service*/) override { timeline_.throw_if_failed(); }

  /// Writes the level that a gauge had as the window opened. One that stays at zero is left out.
  void open(Gauge gauge, bool changes) {
    Reading& last = readings_[static_cast<std::size_t>(gauge)];
    if (last.opened || (last.level == 0 && !changes)) return;
    last.opened = true;
    tell_level(gauge, timeline_.tick_of(timeline_.zero_));
  }

 private:
  struct Reading {
    Time at;
    std::int64_t level = 0;
    bool opened = false;
  };

  void tell_level(Gauge gauge, Tick at) {
    const std::int64_t level = readings_[static_cast<std::size_t>(gauge)].level;
    timeline_.tell_writers([&](TimelineWriter& writer) { writer.level(node_, gauge, at, level); });
  }

  Timeline& timeline_;
  std::uint32_t node_;
  std::vector<std::uint32_t> tracks_;
  std::array<Reading, count_of<Gauge>> readings_{};
};

Timeline::Timeline(const TimelineRequest& request)
    : window_(request.window), on_failure_(request.on_failure) {
  for (const std::string& path : request.paths) {
    const MakeWriter make_writer = timeline_format_of(path);
    writers_.push_back(make_writer(files_.emplace_back(path), legend_));
  }
}

Timeline::~Timeline() = default;

ProbeListener& Timeline::add_node(std::string_view name, Time start) {
  if (nodes_.empty()) zero_ = start;
  legend_.nodes.emplace_back(name);
  return *nodes_.emplace_back(
      std::make_unique<NodeListener>(*this, static_cast<std::uint32_t>(nodes_.size())));
}

void Timeline::finish(Time end) {
  if (end - zero_ < window_.from) {
    throw InputError({"--timeline-window"},
                     fmt::format("it begins at {}, but the run was over after {}",
                                 human_time(window_.from.us()), human_time((end - zero_).us())));
  }
  end_request();
  for (const auto& node : nodes_) {
    for (std::size_t gauge = 0; gauge < count_of<Gauge>; ++gauge)
      node->open(static_cast<Gauge>(gauge), false);
  }
  throw_if_failed();
  for (const auto& writer : writers_) writer->finish(tick_of(end));
  writers_.clear();
  // All are written out before one replaces an older file.
  for (TextSink& file : files_) file.flush();
  for (TextSink& file : files_) file.commit();
}

Tick Timeline::tick_of(Time time) const {
  constexpr std::uint64_t ps_per_tick = 1000;
  const Time inside = std::min(std::max(time - zero_, window_.from), window_.to);
  return static_cast<Tick>(static_cast<std::uint64_t>(inside.ps) / ps_per_tick);
}

bool Timeline::in_window(Time begin, Time end) const {
  return begin - zero_ < window_.to && (end - zero_ > window_.from || begin - zero_ >= window_.from);
}

inline std::uint32_t Timeline::name_index(std::string_view name) {
  RecentName& recent = recent_names_[std::hash<const char*>{}(name.data()) % recent_names_.size()];
  if (recent.text.data() != name.data() || recent.text.size() != name.size() || name.empty()) [[unlikely]]
    recent = {name, look_up_name(name)};
  return recent.index;
}

[[gnu::noinline]] std::uint32_t Timeline::look_up_name(std::string_view name) {
  const auto [entry, is_new] = name_indices_.emplace(name, static_cast<std::uint32_t>(legend_.names.size()));
  if (is_new) legend_.names.emplace_back(name);
  return entry->second;
}

[[gnu::always_inline]] inline void Timeline::add_span(std::uint32_t track, const Span& span) {
  const Slice slice{track, name_index(span.name), tick_of(span.begin),
                    tick_of(std::max(span.begin, span.end)), span.bytes};
  if (span.io != IoId::none) return add_phase(slice, span);
  tell_writers([&](TimelineWriter& writer) { writer.slice(slice); });
}

[[gnu::noinline]] void Timeline::add_phase(Slice slice, const Span& span) {
  const std::uint32_t track = slice.track;
  if (span.io != request_io_ || (!request_phases_.empty() && request_phases_.back().track != track))
    end_request();
  request_io_ = span.io;
  // A request may have queued for its slot since before the slot's last request ended.
  slice.begin = std::max(slice.begin, request_ends_[track]);
  if (slice.begin < slice.end) {
    request_ends_[track] = slice.end;
    request_phases_.push_back(slice);
  }
  if (span.name == phase_specs().back().name) end_request();
}

void Timeline::end_request() {
  if (request_phases_.empty()) return;
  tell_writers([&](TimelineWriter& writer) { writer.request(request_io_, request_phases_); });
  request_phases_.clear();
}

}  // namespace hcasim
