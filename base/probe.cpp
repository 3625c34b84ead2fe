#include "base/probe.hpp"

namespace hcasim {

void Probe::listen(ProbeListener& listener) {
  listeners_.push_back(&listener);
  if (!listener.wants_timeline()) return;
  timelines_.push_back(&listener);
  recording_ = true;
  for (std::size_t i = 0; i < tracks_.size(); ++i) listener.on_track(static_cast<TrackId>(i), tracks_[i]);
}

TrackId Probe::track(std::string_view name) {
  const auto found = std::find(tracks_.begin(), tracks_.end(), name);
  const auto id = static_cast<TrackId>(found - tracks_.begin());
  if (found == tracks_.end()) {
    tracks_.emplace_back(name);
    for (ProbeListener* listener : timelines_) listener->on_track(id, name);
  }
  return id;
}

void Probe::command_executed(const CommandExecution& execution) {
  // A driver that reports no calls must not make this list grow.
  constexpr std::size_t most_unclaimed = 1024;
  if (executions_.size() == most_unclaimed) executions_.erase(executions_.begin());
  executions_.push_back(execution);
}

void Probe::command_returned(const CommandCall& call) {
  CommandExecution device{call.token, call.noticed, call.noticed, call.noticed, call.noticed};
  const auto found = std::find_if(executions_.begin(), executions_.end(),
                                  [&](const CommandExecution& known) { return known.token == call.token; });
  if (found != executions_.end()) {
    device = *found;
    executions_.erase(found);
  }
  const CommandRecord record{.name = call.name,
                             .called = call.called,
                             .phases = {device.accepted - call.called, device.started - device.accepted,
                                        device.executed - device.started, device.flushed - device.executed,
                                        call.noticed - device.flushed, call.returned - call.noticed},
                             .total = call.returned - call.called,
                             .status = call.status};
  for (ProbeListener* listener : listeners_) listener->on_command(record);
}

void Probe::io_finished(const IoRecord& io) const {
  for (ProbeListener* listener : listeners_) listener->on_io(io);
}

void Probe::tell_span(const Span& span) const {
  for (ProbeListener* listener : timelines_) listener->on_span(span);
}

void Probe::tell_level(Gauge gauge, std::int64_t value, Time at) const {
  for (ProbeListener* listener : timelines_) listener->on_level(gauge, at, value);
}

}  // namespace hcasim
