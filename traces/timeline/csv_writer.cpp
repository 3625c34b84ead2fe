// One row for each I/O and each command, in the order in which they ended.

#include <algorithm>

#include "base/escape.hpp"
#include "traces/timeline/writer.hpp"

namespace hcasim {
namespace {

std::string csv_field(std::string_view text) {
  std::string line = csv_line(std::array{std::string(text)});
  line.pop_back();
  return line;
}

/// To the picosecond, so that the phases add up exactly.
void put_microseconds(TextCursor& out, Time time) {
  out.text(time.ps < 0 ? ",-" : ",").fixed<2>(std::abs(time.ps));
}

class CsvTimelineWriter final : public TimelineWriter {
 public:
  CsvTimelineWriter(TextSink& sink, const TimelineLegend& legend) : sink_(sink), legend_(legend) {
    std::string header = "kind,node,name,io,stream,bytes,status,begin_us,total_us";
    for (const MetricSpec& phase : phase_specs()) header.append(",").append(phase.name).append("_us");
    for (const MetricSpec& phase : command_phase_specs())
      header.append(",command_").append(phase.name).append("_us");
    sink_.write(header + '\n');
  }

  bool wants_slices() const override { return false; }

  void io(std::uint32_t node, const IoRecord& io) override {
    TextCursor out = begin_row("io,", node, io.direction == Direction::read ? "read" : "write");
    out.number(static_cast<std::uint64_t>(io.io)).text(",").number(io.stream).text(",").number(io.bytes);
    out.text(io.failed ? ",1" : ",0");
    put_microseconds(out, io.issued);
    put_microseconds(out, io.finished - io.issued);
    for (const Time phase : io.phases) put_microseconds(out, phase);
    for (std::size_t i = 0; i < count_of<CommandPhase>; ++i) out.text(",");
    sink_.end(out.text("\n"));
  }

  void command(std::uint32_t node, const CommandRecord& command) override {
    TextCursor out = begin_row("command,", node, csv_field(command.name));
    out.text(",,,").number(unsigned{command.status});
    put_microseconds(out, command.called);
    put_microseconds(out, command.total);
    for (std::size_t i = 0; i < count_of<Phase>; ++i) out.text(",");
    for (const Time phase : command.phases) put_microseconds(out, phase);
    sink_.end(out.text("\n"));
  }

 private:
  TextCursor begin_row(std::string_view kind, std::uint32_t node, std::string_view name) {
    while (nodes_.size() <= node) nodes_.push_back(csv_field(legend_.nodes[nodes_.size()]));
    return sink_.begin(nodes_[node].size() + name.size())
        .text(kind)
        .text(nodes_[node])
        .text(",")
        .text(name)
        .text(",");
  }

  TextSink& sink_;
  const TimelineLegend& legend_;
  std::vector<std::string> nodes_;
};

}  // namespace

std::unique_ptr<TimelineWriter> make_csv_writer(TextSink& sink, const TimelineLegend& legend) {
  return std::make_unique<CsvTimelineWriter>(sink, legend);
}

}  // namespace hcasim
