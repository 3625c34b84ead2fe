#include "traces/timeline/timeline.hpp"

#include <algorithm>
#include <cmath>
#include <map>
#include <nlohmann/json.hpp>
#include <set>
#include <sstream>

#include "base/probe.hpp"
#include "base/text.hpp"
#include "testbench/configure.hpp"
#include "testbench/results/result_json.hpp"
#include "testbench/runner/timeline_recorder.hpp"
#include "tests/support/catch.hpp"
#include "tests/support/scratch.hpp"
#include "traces/timeline/change_sorter.hpp"
#include "traces/timeline/lanes.hpp"

namespace hcasim {
namespace {

using nlohmann::json;
using test::Scratch;

Time us(std::int64_t count) { return Time::from_us(count); }
Tick ticks(const json& microseconds) { return std::llround(microseconds.get<double>() * 1000); }

/// Runs 60 I/Os, and records them if there are paths.
RunResult record(const std::string& mode, const TimelineRequest& request,
                 const std::vector<std::string>& settings = {}) {
  ConfigRequest config{.overrides = {{"workload.ios=60", {}}, {"workload.warmup=0", {}}}};
  for (const std::string& setting : settings) config.overrides.push_back({setting, {}});
  Job job{.config = load_config(config), .mode = mode};
  if (!request.paths.empty()) job.make_recorder = [&] { return make_timeline_recorder(request); };
  return run_job(job);
}

/// Reports to a timeline of one node that starts at 100 us and ends at 200 us.
void report(const TimelineRequest& request, const std::function<void(Probe&)>& events) {
  const auto recorder = make_timeline_recorder(request);
  Probe probe;
  recorder->attach("client", probe, us(100));
  events(probe);
  recorder->finish(us(200));
}

std::vector<json> events_in(const Scratch& scratch, std::string_view kinds) {
  std::vector<json> events;
  json file = json::parse(scratch.read("t.json"));
  for (json& event : file.at("traceEvents")) {
    if (kinds.find(event.at("ph").get<std::string>()) != std::string_view::npos)
      events.push_back(std::move(event));
  }
  return events;
}

std::size_t count_named(const std::vector<json>& events, const std::string& name) {
  return static_cast<std::size_t>(std::count_if(events.begin(), events.end(),
                                                [&](const json& event) { return event.at("name") == name; }));
}

std::size_t partial_overlaps(const std::vector<json>& slices) {
  std::map<int, std::vector<std::pair<Tick, Tick>>>
      threads;  // Begin and minus end: the outer one sorts first.
  for (const json& slice : slices)
    threads[slice.at("tid")].emplace_back(ticks(slice.at("ts")),
                                          -ticks(slice.at("ts")) - ticks(slice.at("dur")));
  std::size_t overlaps = 0;
  for (auto& [thread, spans] : threads) {
    std::sort(spans.begin(), spans.end());
    std::vector<Tick> ends;
    for (const auto& [begin, minus_end] : spans) {
      while (!ends.empty() && ends.back() <= begin) ends.pop_back();
      if (!ends.empty() && -minus_end > ends.back()) ++overlaps;
      ends.push_back(-minus_end);
    }
  }
  return overlaps;
}

/// The values of a VCD variable, as "TIME:VALUE".
std::vector<std::string> wave_of(const std::string& vcd, const std::string& name) {
  std::vector<std::string> wave;
  std::string code;
  std::string time;
  for (const std::string& line : split(vcd, '\n')) {
    const std::vector<std::string> words = split(line, ' ');
    if (line.starts_with("$var") && words.at(4) == name && code.empty()) code = words.at(3);
    if (line.starts_with('#')) time = line.substr(1);
    if (line.empty() || line.starts_with('$') || line.starts_with('#')) continue;
    if (words.size() == 2 && words[1] == code) wave.push_back(time + ":" + words[0].substr(1));
    if (words.size() == 1 && line.substr(1) == code) wave.push_back(time + ":" + line[0]);
  }
  return wave;
}

using Words = std::vector<std::string>;

TEST_CASE("recording changes no result") {
  const Scratch scratch;
  const std::string mode = GENERATE("reg_phys_mr", "fmr_pool", "mw", "frwr");
  const TimelineRequest all{{scratch.path("t.json"), scratch.path("t.vcd"), scratch.path("t.csv")}};
  CHECK(serialize_result(record(mode, all)) == serialize_result(record(mode, {})));
}

TEST_CASE("the slices of each Perfetto track nest, and none is left out") {
  const Scratch scratch;
  const std::string mode = GENERATE("reg_phys_mr", "mw_async");
  record(mode, {{scratch.path("t.json")}},
         {"workload.read_share=0.5", "workload.depth=48", "workload.size=16KiB"});
  const std::vector<json> slices = events_in(scratch, "X");
  CHECK(count_named(slices, "transfer") == 60);
  CHECK(partial_overlaps(slices) == 0);
  CHECK_THAT(scratch.read("t.json"), ContainsSubstring("\"omitted_spans\":0"));
}

TEST_CASE("a Perfetto timeline names the tracks of both nodes, the wipes and the levels") {
  const Scratch scratch;
  const RunResult result = record("fmr", {{scratch.path("t.json")}});
  std::set<std::string> names;
  for (const json& event : events_in(scratch, "M"))
    names.insert(event.at("pid").dump() + event.at("args").value("name", ""));
  for (const char* name :
       {"1client", "2server", "1cpu 0", "2cpu 0", "1commands", "1DMA in", "2DMA out", "1bus", "2link"})
    CHECK(names.contains(name));
  const std::vector<json> slices = events_in(scratch, "X");
  CHECK(count_named(slices, "SYNC_TPT") == result.command_count("SYNC_TPT"));
  CHECK(count_named(slices, "cache wipe") == 60);
  const std::vector<json> levels = events_in(scratch, "C");
  CHECK(count_named(levels, "exposed_bytes") >= 120);
  CHECK(count_named(levels, "mtt_cache_lines") >= 60);
}

TEST_CASE("an arrow follows each I/O from register, over the server, to deregister") {
  const Scratch scratch;
  record("fmr", {{scratch.path("t.json")}});
  std::map<std::pair<int, Tick>, std::string> slice_at;
  std::map<int, std::string> routes;
  for (const json& event : events_in(scratch, "Xstf")) {
    std::string& slice = slice_at[{event.at("tid"), ticks(event.at("ts"))}];
    if (event.at("ph") == "X") {
      slice = event.at("name");
    } else {
      routes[event.at("id")] +=
          event.at("ph").get<std::string>() + event.at("pid").dump() + ":" + slice + " ";
    }
  }
  CHECK(routes.size() == 60);
  for (const auto& [id, route] : routes) CHECK(route == "s1:register t2:server t1:reply f1:deregister ");
}

TEST_CASE("overlapping slices take separate lanes, and a late one fills a gap") {
  Lanes lanes;
  CHECK(lanes.place({.begin = 10, .end = 20}) == 0U);
  CHECK(lanes.place({.begin = 15, .end = 25}) == 1U);
  CHECK(lanes.place({.begin = 30, .end = 40}) == 0U);
  CHECK(lanes.place({.name = 1, .begin = 35, .end = 40}) == 0U);
  CHECK(lanes.place({.begin = 20, .end = 30}) == 0U);
  CHECK(lanes.place({.begin = 29, .end = 31}) == 1U);
  for (std::size_t i = 0; i < Lanes::most_lanes; ++i) CHECK(lanes.place({.begin = 50, .end = 60}) == i);
  CHECK(lanes.place({.begin = 50, .end = 60}) == Lanes::most_lanes);
}

TEST_CASE("a slice that reaches back past what a lane remembers does not overlap it") {
  Lanes lanes;
  for (Tick at = 0; at < 10'000; at += 10) lanes.place({.begin = at, .end = at + 10});
  CHECK(lanes.place({.begin = 5, .end = 15}) == 1U);
}

TEST_CASE("changes come out in order of time and then of arrival, however late") {
  const std::size_t batch = GENERATE(7, 3000, 100'000);
  ChangeSorter sorter(batch);
  std::vector<std::pair<Tick, std::int64_t>> expected;
  for (std::int64_t i = 0; i < 10'000; ++i) {
    const Tick at = i % 5 == 0 ? i * 7919 % 50 : i / 3 * 100'003;
    sorter.add({at, 0, i});
    expected.emplace_back(at, i);
  }
  std::sort(expected.begin(), expected.end());
  std::vector<std::pair<Tick, std::int64_t>> sorted;
  sorter.drain([&](std::span<const SignalChange> changes) {
    for (const SignalChange& change : changes) sorted.emplace_back(change.at, std::int64_t{change.value()});
  });
  CHECK((sorted == expected));
}

TEST_CASE("a waveform shows the latest of the spans under way, whatever order they came in") {
  const Scratch scratch;
  report({{scratch.path("t.vcd")}}, [](Probe& probe) {
    const TrackId track = probe.track("send queue 7");
    probe.span(track, "bind", us(150), us(160));
    probe.span(track, "DMA flush", us(120), us(125));
    probe.span(track, "fence stall", us(110), us(130));
    probe.set_level(Gauge::pool_dirty, 5, us(140));
  });
  const std::string vcd = scratch.read("t.vcd");
  CHECK(wave_of(vcd, "send_queue_7") == Words{"0:-", "10000:fence_stall", "20000:DMA_flush",
                                              "25000:fence_stall", "30000:-", "50000:bind", "60000:-"});
  CHECK(wave_of(vcd, "send_queue_7_busy") == Words{"0:0", "10000:1", "30000:0", "50000:1", "60000:0"});
  CHECK(wave_of(vcd, "pool_dirty") == Words{"0:0", "40000:101"});
  CHECK(vcd.ends_with("#100000\n"));
}

TEST_CASE("GTKWave's converters read a waveform back unchanged") {
  const Scratch scratch;
  REQUIRE(scratch.run("command -v vcd2fst && command -v fst2vcd").status == 0);
  record("reg_phys_mr", {{scratch.path("t.vcd")}}, {"workload.ios=300"});
  const test::Finished back = scratch.run("vcd2fst t.vcd t.fst >&2 && fst2vcd t.fst");
  REQUIRE(back.status == 0);
  CHECK(back.err.empty());
  for (const char* name : {"cpu_0", "link_busy"}) {
    const Words wave = wave_of(scratch.read("t.vcd"), name);
    CHECK(wave.size() > 300);
    CHECK((wave_of(back.out, name) == wave));
  }
}

TEST_CASE("the CSV has a row for each I/O and command, whose phases add up") {
  const Scratch scratch;
  const RunResult result = record("fmr", {{scratch.path("t.csv")}});
  const Words lines = split(trim(scratch.read("t.csv")), '\n');
  const Words header = split(lines.front(), ',');
  REQUIRE(header.at(8) == "total_us");
  std::map<std::string, int> rows;
  double latency = 0;
  for (const std::string& line : std::span(lines).subspan(1)) {
    const Words cells = split(line, ',');
    REQUIRE(cells.size() == header.size());
    double sum = 0;
    for (const std::string& cell : std::span(cells).subspan(9)) sum += cell.empty() ? 0 : std::stod(cell);
    CHECK(sum == Approx(std::stod(cells[8])).epsilon(1e-12));
    ++rows[cells[0] + " " + cells[2]];
    if (cells[0] == "io") latency += sum / 60;
  }
  CHECK(rows == std::map<std::string, int>{{"io read", 60}, {"command SYNC_TPT", 60}});
  CHECK(latency == Approx(result.latency_us.mean));
}

TEST_CASE("a window cuts spans at its edges and opens with each level as it then stood") {
  const Scratch scratch;
  report({{scratch.path("t.json")}, parse_timeline_window("20us..40us", {})}, [](Probe& probe) {
    const TrackId track = probe.track("cpu 0");
    probe.span(track, "before", us(100), us(120));
    probe.span(track, "across", us(110), us(150));
    probe.span(track, "after", us(140), us(150));
    for (const int at : {105, 110, 130, 150}) probe.set_level(Gauge::pool_free, at, us(at));
  });
  const std::vector<json> slices = events_in(scratch, "X");
  REQUIRE(slices.size() == 1);
  CHECK(slices[0].at("ts") == 20.0);
  CHECK(slices[0].at("dur") == 20.0);
  Words levels;
  for (const json& level : events_in(scratch, "C"))
    levels.push_back(level.at("ts").dump() + "=" + level.at("args").at("level").dump());
  CHECK(levels == Words{"20.0=110", "30.0=130"});
}

TEST_CASE("odd names stay text in every format") {
  const Scratch scratch;
  const std::string name = "=a\"b\\ $end\n\xff";
  report({{scratch.path("t.json"), scratch.path("t.vcd"), scratch.path("t.csv")}}, [&](Probe& probe) {
    probe.span(probe.track(name), name, us(110), us(120));
    probe.command_returned({.name = "=1+A1", .called = us(110), .noticed = us(111), .returned = us(112)});
  });
  CHECK(events_in(scratch, "X").at(0).at("name") == "=a\"b\\ $end\n\uFFFD");
  CHECK(wave_of(scratch.read("t.vcd"), "_a_b___end__") == Words{"10000:_a_b___end__", "20000:-"});
  CHECK_THAT(scratch.read("t.csv"), ContainsSubstring("command,client,'=1+A1,"));
}

TEST_CASE("a timeline that cannot be had is refused, and an older file is kept") {
  const Scratch scratch;
  CHECK_THROWS_WITH(check_timeline_paths({{scratch.path("t.fst")}}), ContainsSubstring(".vcd (GTKWave)"));
  CHECK_THROWS_WITH(check_timeline_paths({{scratch.path("no/t.json")}}), ContainsSubstring("cannot write"));
  for (const char* window : {"3ms", "3ms..2ms", "1..2", "..0"})
    CHECK_THROWS_AS(parse_timeline_window(window, {}), InputError);

  const std::string path = scratch.write("t.json", "older");
  CHECK_THROWS_WITH(record("fmr", {{path}, parse_timeline_window("10s..", {})}),
                    ContainsSubstring("the run was over"));
  REQUIRE(scratch.run("ln -s /dev/full full.json").status == 0);
  CHECK_THROWS_MATCHES(
      record("fmr", {{path, scratch.path("full.json")}}), InputError,
      Catch::Matchers::Message(scratch.path("full.json") + ": cannot write: No space left on device"));
  CHECK(scratch.read("t.json") == "older");
}

}  // namespace
}  // namespace hcasim
