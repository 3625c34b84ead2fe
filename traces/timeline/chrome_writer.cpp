// Chrome's trace event format, which Perfetto opens. A node is a process, and each lane of a track a thread.

#include <fmt/core.h>

#include <algorithm>
#include <nlohmann/json.hpp>
#include <optional>

#include "base/version.hpp"
#include "traces/timeline/lanes.hpp"
#include "traces/timeline/writer.hpp"

namespace hcasim {
namespace {

constexpr int microsecond_groups = 1;  // Of three decimals.

std::string json_string(const std::string& text) {
  return nlohmann::json(text).dump(-1, ' ', false, nlohmann::json::error_handler_t::replace);
}

/// Rows are shown in the order of a request's way out: software, adapter, bus, link.
std::size_t rank_of_track(std::string_view name) {
  static constexpr auto order = std::to_array<std::string_view>(
      {"cpu", "commands", "send queue", "TPT", "DMA", "bus", "link", "request"});
  const auto* found =
      std::find_if(order.begin(), order.end(), [&](auto start) { return name.starts_with(start); });
  return found == order.end() ? 0 : static_cast<std::size_t>(found - order.begin()) + 1;
}

class ChromeWriter final : public TimelineWriter {
 public:
  ChromeWriter(TextSink& sink, const TimelineLegend& legend) : sink_(sink), legend_(legend) {
    sink_.write("{\"displayTimeUnit\":\"ns\",\"traceEvents\":[\n");
  }

  void slice(const Slice& slice) override {
    const std::string* thread = place(slice, false);
    if (thread == nullptr) return;
    TextCursor out = begin_slice(slice, *thread);
    if (slice.bytes != 0) out.text(R"(,"args":{"bytes":)").number(slice.bytes).text("}");
    sink_.end(out.text("},\n"));
  }

  // The server's phases are drawn on the server, so that the arrows cross between the nodes as the I/O does.
  // Between ranks, or where the server is not recorded, all phases stay on the node that made the request.
  void request(IoId io, std::span<const Slice> phases) override {
    const auto number = static_cast<std::uint64_t>(io);
    const Slice* first = std::find_if(phases.data(), phases.data() + phases.size(), [&](const Slice& phase) {
      return name_of(phase).phase >= Phase::registration;
    });
    ++flows_;
    for (const Slice& phase : phases) {
      const Phase which = name_of(phase).phase;
      const bool is_servers = which == Phase::server || which == Phase::transfer;
      const std::string* thread = place(phase, is_servers && server());
      if (thread == nullptr) continue;
      TextCursor out = begin_slice(phase, *thread);
      out.text(R"(,"args":{"io":)").number(number);
      if (which == Phase::transfer) out.text(R"(,"bytes":)").number(phase.bytes);
      out.text("}},\n");

      const bool starts = &phase == first;
      const bool ends = &phase == &phases.back();
      const bool arrives = which == Phase::server || which == Phase::reply;
      if (first < &phases.back() && (starts || ends || arrives)) {
        out.text(starts ? R"({"ph":"s")" : ends ? R"({"ph":"f","bp":"e")" : R"({"ph":"t")");
        out.text(R"(,"cat":"io","name":"I/O","id":)").number(flows_).text(*thread);
        out.fixed<microsecond_groups>(phase.begin).text("},\n");
      }
      sink_.end(out);
    }
  }

  void level(std::uint32_t node, Gauge gauge, Tick at, std::int64_t level) override {
    TextCursor out = sink_.begin();
    out.text(R"({"ph":"C","name":")").text(gauges_[static_cast<std::size_t>(gauge)].name);
    out.text(R"(","pid":)").number(node + 1).text(R"(,"ts":)").fixed<microsecond_groups>(at);
    sink_.end(out.text(R"(,"args":{"level":)").number(level).text("}},\n"));
  }

  void finish(Tick /*end*/) override {
    for (std::uint32_t track = 0; track < legend_.tracks.size(); ++track) {
      const std::size_t row = 2 * std::size_t{track};
      if (row >= rows_.size() || rows_[row].threads.empty())
        declare_thread(track, false, 0);  // It stayed idle.
    }
    for (std::size_t node = 0; node < legend_.nodes.size(); ++node) {
      sink_.write(fmt::format(R"({}{{"ph":"M","name":"process_name","pid":{},"args":{{"name":{}}}}})",
                              node == 0 ? "" : ",\n", node + 1, json_string(legend_.nodes[node])));
    }
    sink_.write(fmt::format("\n],\"otherData\":{{\"schema\":1,\"version\":\"{}\",\"omitted_spans\":{}}}}}\n",
                            version(), omitted_));
  }

 private:
  struct Row {
    Lanes lanes;
    std::vector<std::string> threads;  ///< For each lane: `,"pid":1,"tid":2,"ts":`.
  };
  struct SliceName {
    std::string opening;  ///< An event up to the end of its name.
    Phase phase = Phase::count_;
  };

  const SliceName& name_of(const Slice& slice) {
    if (names_.size() <= slice.name) [[unlikely]]
      add_names_up_to(slice);
    return names_[slice.name];
  }

  [[gnu::noinline]] void add_names_up_to(const Slice& slice) {
    while (names_.size() <= slice.name) {
      const std::string& name = legend_.names[names_.size()];
      const auto phases = phase_specs();
      const auto found = std::find_if(phases.begin(), phases.end(),
                                      [&](const MetricSpec& spec) { return spec.name == name; });
      names_.push_back(
          {R"({"ph":"X","name":)" + json_string(name), static_cast<Phase>(found - phases.begin())});
    }
  }

  /// Its index among the nodes, of which it is the last.
  std::optional<std::size_t> server() const {
    if (legend_.nodes.back() != "server") return std::nullopt;
    return legend_.nodes.size() - 1;
  }

  /// The thread that the slice goes on; null if there is no room.
  [[gnu::always_inline]] const std::string* place(const Slice& slice, bool on_server) {
    const std::size_t index = 2 * std::size_t{slice.track} + (on_server ? 1 : 0);
    if (rows_.size() <= index) rows_.resize(index + 1);
    Row& row = rows_[index];
    const std::size_t lane = row.lanes.place(slice);
    if (lane == Lanes::most_lanes) {
      ++omitted_;
      return nullptr;
    }
    if (lane == row.threads.size()) [[unlikely]]
      add_thread(row, slice.track, on_server);
    return &row.threads[lane];
  }

  [[gnu::noinline]] void add_thread(Row& row, std::uint32_t track, bool on_server) {
    row.threads.push_back(declare_thread(track, on_server, row.threads.size()));
  }

  std::string declare_thread(std::uint32_t track, bool on_server, std::size_t lane) {
    constexpr std::size_t tracks_per_rank = 1'000'000;
    const auto& [node, own_name] = legend_.tracks[track];
    const std::size_t pid = (on_server ? server().value_or(node) : node) + 1;
    const bool among_clients = on_server && legend_.nodes[node] != "client";
    const std::string name =
        among_clients ? fmt::format("{} of {}", own_name, legend_.nodes[node]) : own_name;
    // Above the pids: Perfetto takes tid = pid for a main thread.
    last_thread_ = std::max(last_thread_, legend_.nodes.size()) + 1;
    const std::string thread = fmt::format(R"(,"pid":{},"tid":{})", pid, last_thread_);
    sink_.write(fmt::format(R"({{"ph":"M","name":"thread_name"{0},"args":{{"name":{1}}}}},{3})"
                            R"({{"ph":"M","name":"thread_sort_index"{0},"args":{{"sort_index":{2}}}}},{3})",
                            thread, json_string(lane == 0 ? name : fmt::format("{} ({})", name, lane + 1)),
                            (rank_of_track(name) * tracks_per_rank + track) * Lanes::most_lanes + lane,
                            '\n'));
    return thread + R"(,"ts":)";
  }

  [[gnu::always_inline]] TextCursor begin_slice(const Slice& slice, const std::string& thread) {
    const std::string& opening = name_of(slice).opening;
    TextCursor out = sink_.begin(opening.size());
    out.text(opening).text(thread).fixed<microsecond_groups>(slice.begin);
    return out.text(R"(,"dur":)").fixed<microsecond_groups>(slice.end - slice.begin);
  }

  TextSink& sink_;
  const TimelineLegend& legend_;
  std::span<const MetricSpec> gauges_ = gauge_specs();
  std::vector<Row> rows_;
  std::vector<SliceName> names_;
  std::size_t last_thread_ = 0;
  std::uint64_t flows_ = 0;
  std::uint64_t omitted_ = 0;
};

}  // namespace

std::unique_ptr<TimelineWriter> make_chrome_writer(TextSink& sink, const TimelineLegend& legend) {
  return std::make_unique<ChromeWriter>(sink, legend);
}

}  // namespace hcasim
