#include "traces/reading/trace_source.hpp"

#include <fmt/core.h>

#include <functional>
#include <utility>

#include "traces/limits.hpp"
#include "traces/reading/detect.hpp"
#include "traces/reading/text_reader.hpp"

namespace hcasim {
namespace traces {

TraceSource::TraceSource(const TraceInput& input) : recording_(input) {
  recording_.files = list_trace_files(input);
  open_files();
  constexpr std::size_t least_window = 256;
  window_ = std::max(reorder_window / files_.size(), least_window);
  for (std::size_t i = 0; i < files_.size(); ++i) {
    if (fill(*files_[i])) next_of_file_.emplace_back(files_[i]->sink.records().earliest().stamp, i);
  }
  std::make_heap(next_of_file_.begin(), next_of_file_.end(), std::greater<>());
}

void TraceSource::open_files() {
  const TraceInput& input = recording_.input;
  TraceReport& report = recording_.report;
  for (std::size_t i = 0; i < recording_.files.size(); ++i) {
    const TraceFile& file = recording_.files[i];
    const auto [format, binary] = choose_format(input, file);
    if (format == nullptr) continue;
    if (files_.empty()) {
      report.format = format->about.name;
      report.preset = format->about.preset;
      report.pace = format->is_program ? "dependent" : "max";
    } else if (report.format != format->about.name) {
      throw InputError({file.name},
                       fmt::format("this is {}, but {} is {}; the files of a trace have one format",
                                   format->about.name, files_[0]->sink.file().name, report.format));
    }
    if (input.time_unit && !format->takes_time_unit) {
      throw InputError({"--time-unit"}, fmt::format("the {} format has a fixed time unit", report.format));
    }
    if (input.sector_size && !format->takes_sector_size) {
      throw InputError({"--sector-size"},
                       fmt::format("the {} format has a fixed unit of size", report.format));
    }
    OpenFile& open = *files_.emplace_back(std::make_unique<OpenFile>(OpenFile{Sink(recording_, i)}));
    open.reader =
        binary ? format->make_reader(open.sink) : make_text_reader(open.sink, format->make_parser(open.sink));
  }
  if (files_.empty()) throw InputError({input.shown_name()}, "no I/Os: it is empty, or holds only comments");
}

bool TraceSource::fill(OpenFile& file) const {
  while (file.reader && file.sink.records().load() <= std::max(window_, file.sink.widened_window())) {
    if (file.reader->advance()) continue;
    file.reader.reset();
    file.sink.give_up_all_places();
  }
  return file.sink.records().load() > 0;
}

bool TraceSource::take_earliest() {
  if (next_of_file_.empty()) return false;
  std::pop_heap(next_of_file_.begin(), next_of_file_.end(), std::greater<>());
  record_file_ = next_of_file_.back().second;
  OpenFile& file = *files_[record_file_];
  file.sink.records().pop(record_);
  if (fill(file)) {
    next_of_file_.back().first = file.sink.records().earliest().stamp;
    std::push_heap(next_of_file_.begin(), next_of_file_.end(), std::greater<>());
  } else {
    next_of_file_.pop_back();
  }
  return true;
}

bool TraceSource::next(Event& event) {
  const TraceInput& input = recording_.input;
  const auto where = [&] { return Location{files_[record_file_]->sink.file().name, record_.line}; };
  while (ios_ != input.io_limit && take_earliest()) {
    const Stamp stamp = record_.stamp;
    if (!start_) start_ = now_ = stamp;
    now_ = std::max(now_, stamp);
    if (input.to != Time::never() && now_ - *start_ >= input.to.ps) {
      recording_.has_gaps = true;
      break;
    }
    if (now_ - std::min(*start_, stamp) > max_simulated_time.ps) {
      throw InputError(where(), "the trace lasts longer than the limit of 100 days");
    }
    const Time elapsed{static_cast<std::int64_t>(now_ - *start_)};
    const EventKind kind = record_.event.kind;
    if (elapsed >= input.from && !std::exchange(window_has_begun_, true) && pairing_.unmatched() > 0) {
      recording_.report.unpaired =
          "The time window begins between the two ends of a message, or within a collective.";
    }
    pair_up(record_.event);
    if (elapsed < input.from) {
      // Mappings and registrations from before the window are still needed within it.
      if (kind == EventKind::io) recording_.skip("I/Os before the time window");
      if (kind == EventKind::io || kind == EventKind::wait || needs_talking_ranks(kind)) continue;
      record_.event.duration = {};
    }
    if (kind == EventKind::io) {
      const Stamp logged = stamp + record_.logged_after.ps;
      earliest_io_ = ios_ == 0 ? logged : std::min(earliest_io_, logged);
      latest_io_ = ios_ == 0 ? logged : std::max(latest_io_, logged);
      ++ios_;
      if (stamp < now_ && late_ios_++ == 0) first_late_ = where();
    }
    hand_out(event, elapsed);
    return true;
  }
  return finish();
}

void TraceSource::pair_up(Event& event) {
  if (event.peer || event.collective) pairing_.add(event, recording_.origins.rank_of(event.process).value());
}

void TraceSource::hand_out(Event& event, Time elapsed) {
  event = std::move(record_.event);
  const Time time = std::max(elapsed, recording_.input.from);
  if (!zero_) zero_ = time;
  event.time = time - *zero_;
  event.stream = streams_(event.stream);
  const std::uint32_t process = processes_(event.process);
  if (process == ranks_.size()) ranks_.push_back(recording_.origins.rank_of(event.process));
  event.process = process;
}

bool TraceSource::finish() {
  if (!next_of_file_.empty()) recording_.has_gaps = true;
  next_of_file_.clear();
  std::string& unpaired = recording_.report.unpaired;
  if (unpaired.empty()) unpaired = pairing_.disagreement();
  if (unpaired.empty() && recording_.has_gaps && unmatched() > 0) {
    unpaired = fmt::format(
        "Part of the trace is left out, and with it the other ends of some messages or collectives: {}.",
        unmatched());
  }
  if (late_ios_ > 0) {
    recording_.warn(first_late_,
                    fmt::format("{} I/Os, from this one on, are more than {} records out of time order "
                                "and are replayed late; sort the trace by time, or filter it",
                                late_ios_, window_));
  }
  return false;
}

}  // namespace traces

std::unique_ptr<EventSource> open_trace(const TraceInput& input) {
  return std::make_unique<traces::TraceSource>(input);
}

}  // namespace hcasim
