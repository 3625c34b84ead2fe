#include <fmt/core.h>

#include "base/text.hpp"
#include "traces/formats/formats.hpp"
#include "traces/formats/native_words.hpp"

namespace hcasim::traces {
namespace {

constexpr std::string_view a_native_size = "a size in bytes, such as 4096 or 32KiB";

void read_native_kind(std::string_view word, Event& event) {
  if (is(word, "read")) return;
  if (is(word, "write")) {
    event.direction = Direction::write;
    return;
  }
  for (const auto& [name, kind] : native_kinds) {
    if (is(word, name)) event.kind = kind;
  }
  if (event.kind == EventKind::io) {
    bad_field(word, "an event: read, write, wait, map, unmap, remap, discard, brk, reg, dereg or bind");
  }
}

Access read_native_rights(std::string_view list) {
  Access rights = Access::local_read;
  while (!list.empty()) {
    const std::string_view word = take_until(list, ',');
    const auto found = std::find_if(native_rights.begin(), native_rights.end(),
                                    [&](const auto& entry) { return is(word, entry.first); });
    if (found == native_rights.end()) {
      bad_field(
          word,
          "a right: local_read, local_write, remote_write, remote_read, remote_atomic, bind or on_demand");
    }
    rights = rights | found->second;
  }
  return rights;
}

std::vector<LayoutPiece> read_native_layout(std::string_view list, std::uint64_t size) {
  constexpr std::string_view expected =
      "a piece OFFSET+LENGTH, with an offset below 4096 and a length above 0";
  std::vector<LayoutPiece> layout;
  std::uint64_t total = 0;
  while (!list.empty()) {
    const std::string_view piece = take_until(list, ',');
    std::string_view rest = piece;
    const std::optional<std::uint64_t> offset = to_integer(take_until(rest, '+'));
    if (!offset || *offset >= page_size || rest.empty()) bad_field(piece, expected);
    const std::uint64_t length = size_with_unit(rest, 1, expected);
    if (length == 0 || length > max_io_size) bad_field(piece, expected);
    layout.push_back({static_cast<std::uint32_t>(*offset), length});
    total += length;
  }
  if (total != size)
    throw BadRecord(fmt::format("found a layout of {} bytes, expected the I/O's {}", total, size));
  return layout;
}

class NativeParser final : public LineParser {
 public:
  explicit NativeParser(Sink& sink) : LineParser(sink) {
    if (sink.recording().files.size() > 1) file_process_ = sink.own_space();
  }

  void parse(std::string_view line) override {
    std::string_view rest = line;
    const std::string_view first = take_word(rest);
    if (is(first, native_magic)) return read_version(first_word(rest));
    if (!versioned_) bad_field(line, "the first line 'hcasim-trace 1'");
    if (is(first, "note")) return add_note(stripped(rest));
    rest = rest.substr(0, rest.find('#'));
    if (is(first, "preset") || is(first, "pace")) return set_default(first, stripped(rest));
    read_event(first, rest);
  }

  bool resembles_record(std::string_view line) const override {
    const std::string_view first = take_word(line);
    take_word(line);
    const std::string_view third = first_word(line);
    return versioned_ &&
           (is_digit(first.front()) || first.front() == '+' || is_one_of(first, {"preset", "pace"}) ||
            is_one_of(third, {"read", "write"}) || contains(line, "="));
  }
  bool always_ends_lines() const override { return false; }

 private:
  /// Which of the fields that have no empty value a line gave.
  struct Given {
    bool tag = false;
    bool region = false;
    bool new_address = false;
    std::string_view process;
  };

  void read_version(std::string_view version) {
    if (to_integer(version) != native_version) {
      throw InputError({sink().file().name}, version,
                       "version 1 of the native format; a later hcasim may read it");
    }
    versioned_ = true;
  }

  void add_note(std::string_view text) {
    std::string note = as_note(text);
    std::vector<std::string>& notes = sink().recording().report.notes;
    if (notes.size() == max_trace_notes) return sink().skip("notes past the first 100");
    if (std::find(notes.begin(), notes.end(), note) == notes.end()) notes.push_back(std::move(note));
  }

  void set_default(std::string_view key, std::string_view value) {
    TraceReport& report = sink().recording().report;
    if (is(key, "pace")) {
      if (!is_one_of(value, {"max", "recorded", "dependent"}))
        bad_field(value, "a pace: max, recorded or dependent");
      report.pace = lower_case(value);
    } else {
      // A trace must not make its reader open other files.
      const auto plain = [](char c) { return is_alphanumeric(c) || c == '_'; };
      if (value.empty() || !std::all_of(value.begin(), value.end(), plain))
        bad_field(value, "a preset, such as nfs");
      report.preset = lower_case(value);
    }
  }

  void read_event(std::string_view time, std::string_view rest) {
    const bool relative = time.starts_with('+');
    const Stamp written =
        time_with_unit(time.substr(relative ? 1 : 0), std::nullopt,
                       "a time with its unit, such as 12us or +3ms; or preset, pace or note");
    const Stamp stamp = relative ? previous_ + written : written;
    const std::string_view stream = take_word(rest);
    Event event;
    read_native_kind(take_word(rest), event);
    if (has_size(event.kind)) event.size = size_with_unit(take_word(rest), 1, a_native_size);
    Given given;
    for (std::string_view word = take_word(rest); !word.empty(); word = take_word(rest)) {
      read_field(word, event, given);
    }
    check_fields(event, given);
    const std::string_view process = given.process.empty() ? "0" : given.process;
    const std::string_view space = given.process.empty() ? file_process_ : process;
    sink().emit(stamp,
                {.stream = stream, .space = space, .device = stream, .process_id = process, .rank = process},
                std::move(event));
    previous_ = stamp;
  }

  static void read_field(std::string_view word, Event& event, Given& given) {
    std::string_view value = word;
    const std::string_view key = take_until(value, '=');
    if (is(key, "address")) {
      event.address = VirtualAddress{integer_field(value, "an address")};
    } else if (is(key, "duration")) {
      event.duration =
          as_duration(time_with_unit(value, std::nullopt, "a duration with its unit, such as 5us"));
    } else if (is(key, "tag")) {
      event.tag = integer_field(value, "a number for the tag");
      given.tag = true;
    } else if (is(key, "process") && !value.empty()) {
      given.process = value;
    } else if (is(word, "async")) {
      event.async = true;
    } else if (is(word, "remap_after")) {
      event.remap_after = true;
    } else if (is(key, "layout")) {
      event.layout = read_native_layout(value, event.size);
    } else if (is(key, "rights")) {
      event.rights = read_native_rights(value);
    } else if (is(key, "region")) {
      event.region = integer_field(value, "the tag of a region");
      given.region = true;
    } else if (is(key, "new_address")) {
      event.new_address = {integer_field(value, "an address")};
      given.new_address = true;
    } else if (is(key, "new_size")) {
      event.new_size = size_with_unit(value, 1, a_native_size);
    } else {
      bad_field(word,
                "address=, layout=, duration=, process=, tag=, region=, rights=, new_address=, new_size=, "
                "async or remap_after");
    }
  }

  static void check_fields(const Event& event, const Given& given) {
    const auto need = [](bool present, std::string_view field) {
      if (!present) throw BadRecord(fmt::format("found no {}=, which this event needs", field));
    };
    const EventKind kind = event.kind;
    const bool binds = kind == EventKind::bind && event.size > 0;
    const bool has_range = kind != EventKind::io && kind != EventKind::bind && has_size(kind);
    if (has_range || binds || kind == EventKind::brk) need(event.address.has_value(), "address");
    if (kind == EventKind::reg || kind == EventKind::dereg || kind == EventKind::bind) need(given.tag, "tag");
    if (binds) need(given.region, "region");
    if (kind == EventKind::remap) {
      need(given.new_address, "new_address");
      need(event.new_size > 0, "new_size");
    } else if (given.new_address || event.new_size > 0) {
      throw BadRecord("found new_address= or new_size=, which only remap takes");
    }
    if (!event.layout.empty() && (event.address || kind != EventKind::io)) {
      throw BadRecord("found layout=, which only an I/O without an address takes");
    }
  }

  bool versioned_ = false;
  Stamp previous_ = 0;
  std::string file_process_ = "0";  ///< The address space of lines that name none.
};

}  // namespace

Format native_format() {
  return {.about = {"native", "hcasim's own text format", "nfs"},
          .claims_line = [](std::string_view line) { return is(first_word(line), native_magic); },
          .make_parser = new_parser<NativeParser>};
}

}  // namespace hcasim::traces
