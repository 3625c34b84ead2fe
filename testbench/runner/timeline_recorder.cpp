#include "testbench/runner/timeline_recorder.hpp"

namespace hcasim {
namespace {

class TimelineRecorder final : public Recorder {
 public:
  explicit TimelineRecorder(const TimelineRequest& request) : request_(request), timeline_(request) {}

  void attach(std::string_view node, Probe& probe, Time start) override {
    if (!request_.wants(node)) return;
    ProbeListener& listener = timeline_.add_node(node, start);
    probe.listen(listener);
    for (std::size_t i = 0; i < count_of<Gauge>; ++i) {
      const auto gauge = static_cast<Gauge>(i);
      listener.on_level(gauge, start, probe.level(gauge));
    }
  }
  void finish(Time end) override { timeline_.finish(end); }

 private:
  TimelineRequest request_;
  Timeline timeline_;
};

}  // namespace

std::unique_ptr<Recorder> make_timeline_recorder(const TimelineRequest& request) {
  return std::make_unique<TimelineRecorder>(request);
}

}  // namespace hcasim
