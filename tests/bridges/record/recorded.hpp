#pragma once

#include <fmt/core.h>

#include <algorithm>
#include <nlohmann/json.hpp>

#include "tests/support/catch.hpp"
#include "tests/support/scratch.hpp"
#include "traces/trace.hpp"

namespace hcasim::test {

inline bool mentions(const std::string& text, const std::string& part) {
  return text.find(part) != std::string::npos;
}

/// A recorded command and its trace.
struct Recorded {
  explicit Recorded(const std::string& command, const std::string& before = "")
      : finished(scratch.run(fmt::format(
            "mkdir tmp; export TMPDIR=$PWD/tmp; {} hcasim record -o app.trace -- {}", before, command))) {
    INFO(finished.err);
    REQUIRE(scratch.exists("app.trace"));
    read_events({.path = scratch.path("app.trace")});
  }

  /// Processes are numbered as they first appear, which among ranks is a race. This leaves one, as process 0.
  void keep_only_rank(const std::string& rank) {
    read_events({.path = scratch.path("app.trace"), .ranks = {rank}});
  }
  void read_events(const TraceInput& input) {
    events.clear();
    const std::unique_ptr<EventSource> source = open_trace(input);
    for (Event event; source->next(event);) events.push_back(event);
  }

  /// An address that the program printed.
  VirtualAddress told(const std::string& name) const {
    const std::size_t at = finished.out.find(name + " 0x");
    REQUIRE(at != std::string::npos);
    return {std::stoull(finished.out.substr(at + name.size()), nullptr, 16)};
  }

  std::vector<Event> where(auto wanted) const {
    std::vector<Event> found;
    std::copy_if(events.begin(), events.end(), std::back_inserter(found), wanted);
    return found;
  }
  std::vector<Event> of_kind(EventKind kind) const {
    return where([&](const Event& event) { return event.kind == kind; });
  }
  std::vector<Event> ios_of(std::uint64_t size) const {
    return where([&](const Event& event) { return event.kind == EventKind::io && event.size == size; });
  }
  std::vector<Event> covering(EventKind kind, VirtualAddress address) const {
    return where([&](const Event& event) {
      return event.kind == kind && *event.address <= address && address < *event.address + event.size;
    });
  }

  /// A process's calls other than changes of its memory. "w10" is a write, "r10#2" a read with tag 2.
  std::string calls(std::uint32_t process = 0) const {
    std::string text;
    for (const Event& event : where([&](const Event& any) { return any.process == process; })) {
      if (event.kind == EventKind::io) {
        text += fmt::format("{}{}{} ", event.direction == Direction::read ? 'r' : 'w', event.size,
                            event.async ? fmt::format("#{}", event.tag) : "");
      }
      if (event.kind == EventKind::wait) text += fmt::format("wait#{} ", event.tag);
      if (event.kind == EventKind::reg) text += fmt::format("reg{}#{} ", event.size, event.tag);
      if (event.kind == EventKind::bind) text += fmt::format("bind{}#{} ", event.size, event.tag);
      if (event.kind == EventKind::dereg) text += fmt::format("dereg#{} ", event.tag);
    }
    return text;
  }

  nlohmann::json replay(const std::string& options) const {
    const Finished run = scratch.run("hcasim run app.trace --json " + options);
    INFO(run.err);
    REQUIRE(run.status == 0);
    return nlohmann::json::parse(run.out)["results"][0];
  }

  Scratch scratch;
  Finished finished;
  std::vector<Event> events;
};

}  // namespace hcasim::test
