// A value change dump. A track is a wire that is high while it is busy, and a string (GTKWave's extension)
// that says with what. A gauge is an integer.

#include <fmt/core.h>

#include <algorithm>
#include <boost/container/vector.hpp>
#include <cctype>
#include <limits>
#include <utility>

#include "base/error.hpp"
#include "base/version.hpp"
#include "traces/timeline/change_sorter.hpp"
#include "traces/timeline/writer.hpp"

namespace hcasim {
namespace {

/// VCD is split at blanks, and gives brackets, dots and backslashes a meaning.
std::string vcd_word(std::string_view text) {
  std::string word(text.empty() ? "_" : text);
  std::replace_if(word.begin(), word.end(), [](unsigned char c) { return std::isalnum(c) == 0; }, '_');
  return word;
}

/// A variable's short code, with the newline that always follows it.
std::string vcd_code(std::size_t index) {
  constexpr std::size_t letters = '~' - '%' + 1;  // From after '#' and '$', which start other things.
  std::string code;
  for (++index; index != 0; index = (index - 1) / letters)
    code += static_cast<char>('%' + (index - 1) % letters);
  return code + '\n';
}

class VcdWriter final : public TimelineWriter {
 public:
  VcdWriter(TextSink& sink, const TimelineLegend& legend) : sink_(sink), legend_(legend) {}

  // A name's index plus one starts a slice, and its negative ends it.
  void slice(const Slice& slice) override {
    const std::size_t signal = use(2 * std::size_t{slice.track});
    const std::int64_t name = std::int64_t{slice.name} + 1;
    changes_.add({slice.begin, signal, name});
    changes_.add({std::max(slice.end, slice.begin + 1), signal, -name});
  }

  void level(std::uint32_t node, Gauge gauge, Tick at, std::int64_t level) override {
    changes_.add({at, use(2 * (node * count_of<Gauge> + static_cast<std::size_t>(gauge)) + 1), level});
  }

  void finish(Tick end) override {
    for (const std::string& name : legend_.names) {
      names_.push_back("s" + vcd_word(name) + " ");
      longest_name_ = std::max(longest_name_, names_.back().size());
    }
    write_header();
    changes_.drain([&](std::span<const SignalChange> changes) {
      for (const SignalChange& change : changes) apply(change);
    });
    write_moment();
    if (end > now_) sink_.write(fmt::format("#{}\n", end));
  }

 private:
  static constexpr std::int64_t unknown = std::numeric_limits<std::int64_t>::min();

  /// Tracks have the even numbers, and gauges the odd ones.
  struct Signal {
    bool used = false;
    bool touched = false;
    std::string code;
    std::string rise;                ///< Of a track: the line for its wire when it becomes busy.
    std::string fall;                ///< Its two lines when it becomes idle.
    std::vector<std::int64_t> open;  ///< The slices under way; the latest is shown.
    std::int64_t value = 0;
    std::int64_t shown = unknown;
  };

  std::size_t use(std::size_t signal) {
    if (signals_.size() <= signal) [[unlikely]]
      add_signals_up_to(signal);
    signals_[signal].used = true;
    return signal;
  }

  [[gnu::noinline]] void add_signals_up_to(std::size_t signal) {
    if (signal >= SignalChange::signal_limit()) {
      throw InputError({"--timeline"},
                       fmt::format("a waveform holds {} tracks; choose some with --timeline-nodes",
                                   SignalChange::signal_limit() / 2));
    }
    signals_.resize(signal + 1);
  }

  void write_header() {
    sink_.write(fmt::format("$version hcasim {} $end\n$timescale 1 ns $end\n", version()));
    std::vector<std::vector<std::size_t>> tracks_by_node(legend_.nodes.size());
    for (std::size_t track = 0; track < legend_.tracks.size(); ++track)
      tracks_by_node[legend_.tracks[track].node].push_back(track);
    for (std::size_t node = 0; node < legend_.nodes.size(); ++node) {
      sink_.write(fmt::format("$scope module {} $end\n", vcd_word(legend_.nodes[node])));
      for (const std::size_t track : tracks_by_node[node]) {
        use(2 * track);
        const std::string name = vcd_word(legend_.tracks[track].name);
        Signal& signal = signals_[2 * track];
        signal.code = declare("string 1", name);
        const std::string wire = declare("wire 1", name + "_busy");
        signal.rise = "1" + wire;
        signal.fall = "0" + wire + "s- " + signal.code;
      }
      for (std::size_t gauge = 0; gauge < count_of<Gauge>; ++gauge) {
        const std::size_t signal = 2 * (node * count_of<Gauge> + gauge) + 1;
        if (is_used(signal)) signals_[signal].code = declare("integer 64", gauge_specs()[gauge].name);
      }
      sink_.write("$upscope $end\n");
    }
    sink_.write("$enddefinitions $end\n");
  }

  bool is_used(std::size_t signal) const { return signal < signals_.size() && signals_[signal].used; }

  std::string declare(std::string_view type, std::string_view name) {
    std::string code = vcd_code(variables_++);
    sink_.write(fmt::format("$var {} {} {} $end\n", type, code.substr(0, code.size() - 1), name));
    return code;
  }

  void touch(std::size_t signal) {
    if (!std::exchange(signals_[signal].touched, true)) touched_.push_back(signal);
  }

  void apply(const SignalChange& change) {
    if (change.at != now_) [[likely]] {
      if (now_ < 0) {  // Every signal has a value from the first moment on.
        for (std::size_t signal = 0; signal < signals_.size(); ++signal) {
          if (is_used(signal)) touch(signal);
        }
      } else {
        write_moment();
      }
      now_ = change.at;
    }
    touch(change.signal());
    Signal& signal = signals_[change.signal()];
    if (change.signal() % 2 != 0) {
      signal.value = change.value();
      return;
    }
    if (change.value() > 0) {
      signal.open.push_back(change.value());
    } else if (signal.open.size() == 1) {
      signal.open.clear();
    } else {
      signal.open.erase(std::find(signal.open.begin(), signal.open.end(), -change.value()));
    }
    signal.value = signal.open.empty() ? 0 : signal.open.back();
  }

  [[gnu::always_inline]] void write_moment() {
    bool stamped = false;
    for (const std::size_t index : touched_) {
      Signal& signal = signals_[index];
      signal.touched = false;
      if (signal.shown == signal.value) continue;
      TextCursor out = sink_.begin(longest_name_);
      if (!std::exchange(stamped, true)) out.text("#").number(now_).text("\n");
      if (index % 2 != 0) {
        out.text("b").in_base(static_cast<std::uint64_t>(signal.value), 2).text(" ").text(signal.code);
      } else if (signal.value == 0) {
        out.text(signal.fall);
      } else {
        if (signal.shown <= 0) out.text(signal.rise);
        out.text(names_[static_cast<std::size_t>(signal.value - 1)]).text(signal.code);
      }
      sink_.end(out);
      signal.shown = signal.value;
    }
    touched_.clear();
  }

  TextSink& sink_;
  const TimelineLegend& legend_;
  ChangeSorter changes_;
  boost::container::vector<Signal> signals_;
  std::vector<std::string> names_;
  std::size_t longest_name_ = 0;
  std::vector<std::size_t> touched_;
  std::size_t variables_ = 0;
  Tick now_ = -1;
};

}  // namespace

std::unique_ptr<TimelineWriter> make_vcd_writer(TextSink& sink, const TimelineLegend& legend) {
  return std::make_unique<VcdWriter>(sink, legend);
}

}  // namespace hcasim
