#include <fmt/core.h>

#include <utility>

#include "base/text.hpp"
#include "traces/formats/formats.hpp"
#include "traces/formats/native_collectives.hpp"
#include "traces/formats/native_order.hpp"
#include "traces/formats/native_words.hpp"
#include "traces/mpi/rank_list.hpp"

namespace hcasim::traces {
namespace {

void read_native_kind(std::string_view word, Event& event) {
  if (is(word, "read")) return;
  if (is(word, "write")) {
    event.direction = Direction::write;
    return;
  }
  for (const auto& [name, kind] : native_kinds) {
    if (is(word, name)) event.kind = kind;
  }
  if (collective_named(word)) event.kind = EventKind::collective;
  if (event.kind == EventKind::io) {
    bad_field(word,
              "an event: read, write, wait, map, unmap, remap, discard, brk, reg, dereg, bind, or a "
              "collective such as barrier or allreduce");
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
    if (sink.recording().files.size() == 1) return;
    file_space_ = sink.own_space();
    file_rank_ = number_in_name(sink.file());
  }

  void parse(std::string_view line) override {
    std::string_view rest = line;
    const std::string_view first = take_word(rest);
    if (is(first, native_magic)) return read_version(first_word(rest));
    if (version_ == 0) bad_field(line, "the first line 'hcasim-trace 1' or 'hcasim-trace 2'");
    if (is(first, "note")) return add_note(stripped(rest));
    if (is(first, "unpaired")) return set_unpaired(stripped(rest));
    rest = rest.substr(0, rest.find('#'));
    if (is(first, "ranks")) return set_world_size(stripped(rest));
    if (is(first, "preset") || is(first, "pace")) return set_default(first, stripped(rest));
    read_event(first, rest);
  }

  bool resembles_record(std::string_view line) const override {
    const std::string_view first = take_word(line);
    take_word(line);
    const std::string_view third = first_word(line);
    return version_ != 0 && (is_digit(first.front()) || first.front() == '+' ||
                             is_one_of(first, {"preset", "pace", "ranks", "unpaired"}) ||
                             is_one_of(third, {"read", "write"}) || contains(line, "="));
  }
  bool always_ends_lines() const override { return false; }

 private:
  /// Which of the fields that have no empty value a line gave.
  struct Given {
    bool tag = false;
    bool region = false;
    bool new_address = false;
    bool match = false;
    std::string_view process;
    std::optional<CollectiveWords> collective;
  };

  void read_version(std::string_view word) {
    const std::uint64_t version = to_integer(word).value_or(0);
    if (version == 0 || version > native_mpi_version) {
      throw InputError({sink().file().name}, word,
                       "version 1 or 2 of the native format; a later hcasim may read it");
    }
    // Ranks that talk must come interleaved, however the file lists them.
    if (version_ == 0 && version == native_mpi_version) sink().widen_window(records_to_sort(sink()));
    version_ = version;
  }

  void need_mpi_version(std::string_view what) const {
    if (version_ >= native_mpi_version) return;
    throw BadRecord(
        fmt::format("found {} in version 1, expected the first line 'hcasim-trace 2' for it", what));
  }

  void set_world_size(std::string_view value) {
    need_mpi_version("'ranks'");
    const std::uint64_t size = to_integer(value).value_or(0);
    if (size == 0 || size > max_ranks)
      bad_field(value, fmt::format("a number of ranks from 1 to {}", max_ranks));
    std::uint32_t& of_trace = sink().recording().world_size;
    if (of_trace != 0 && of_trace != size)
      bad_field(value, fmt::format("{} ranks, as an earlier line says", of_trace));
    of_trace = static_cast<std::uint32_t>(size);
    world_size_ = of_trace;
  }

  void set_unpaired(std::string_view reason) {
    need_mpi_version("'unpaired'");
    if (reason.empty()) bad_field(reason, "a sentence that says why the ranks cannot be paired");
    sink().recording().report.unpaired = as_note(reason);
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
    const Stamp stamp = read_native_time(time, previous_);
    const std::string_view stream = take_word(rest);
    Event event;
    Given given;
    const std::string_view name = take_word(rest);
    read_native_kind(name, event);
    if (has_size(event.kind)) event.size = size_with_unit(take_word(rest), 1, a_native_size);
    if (event.kind == EventKind::collective) {
      need_mpi_version("a collective");
      given.collective = {.op = collective_named(name).value()};
      if (given.collective->op != CollectiveOp::barrier) given.collective->sizes = take_word(rest);
    }
    for (std::string_view word = take_word(rest); !word.empty(); word = take_word(rest)) {
      read_field(word, event, given);
    }
    check_fields(event, given);
    const Origin origin = origin_of(stream, given.process, event);
    if (given.collective) {
      CollectiveCall call = collectives_.read(*given.collective, origin.world_rank.value(), world_size_);
      call.send_address = std::exchange(event.address, std::nullopt);
      event.collective = SharedCollective(std::move(call));
    }
    sink().emit(stamp, origin, std::move(event));
    previous_ = stamp;
  }

  /// It lasts until the next call.
  Origin origin_of(std::string_view stream, std::string_view named_process, const Event& event) {
    const bool has_ranks = version_ >= native_mpi_version;
    std::string_view process = named_process;
    if (process.empty()) process = has_ranks && !file_rank_.empty() ? std::string_view(file_rank_) : "0";
    std::optional<Rank> rank;
    if (event.peer || event.kind == EventKind::collective) {
      rank = read_rank(process, world_size_.value_or(max_ranks), "the process");
    } else if (const std::uint64_t number = to_integer(process).value_or(max_ranks);
               has_ranks && number < max_ranks) {
      rank = static_cast<Rank>(number);
    }
    if (rank) process = rank_name_ = std::to_string(*rank);  // So that 01 and 1 are one process.
    const bool space_is_named = !named_process.empty() || (has_ranks && !file_rank_.empty());
    return {.stream = stream,
            .space = space_is_named ? process : file_space_,
            .device = stream,
            .process_id = process,
            .rank = process,
            .world_rank = rank};
  }

  void read_field(std::string_view word, Event& event, Given& given) const {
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
    } else if (is(key, "peer")) {
      need_mpi_version("peer=");
      event.peer = read_rank(value, world_size_.value_or(max_ranks), "the peer");
    } else if (is(key, "match")) {
      need_mpi_version("match=");
      event.match = integer_field(value, "a number for match");
      given.match = true;
    } else if (!given.collective) {
      bad_field(word,
                "address=, layout=, duration=, process=, peer=, match=, tag=, region=, rights=, "
                "new_address=, new_size=, "
                "async or remap_after");
    } else if (!given.collective->take_field(key, value)) {
      bad_field(word,
                "root=, members=, receives=, address=, receive_address=, duration=, process=, match=, tag= "
                "or async");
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
    if (event.peer && kind != EventKind::io) throw BadRecord("found peer=, which only read and write take");
    if (given.match && !event.peer && !given.collective)
      throw BadRecord("found match=, which only a collective or an I/O with peer= takes");
  }

  std::uint64_t version_ = 0;
  Stamp previous_ = 0;
  std::string file_space_ = "0";  ///< The address space of lines that name no process.
  std::string file_rank_;         ///< In a folder, the rank of such lines.
  std::string rank_name_;
  std::optional<std::uint32_t> world_size_;
  NativeCollectives collectives_;
};

}  // namespace

Format native_format() {
  return {.about = {"native", "hcasim's own text format", "nfs"},
          .claims_line = [](std::string_view line) { return is(first_word(line), native_magic); },
          .make_parser = new_parser<NativeParser>};
}

}  // namespace hcasim::traces
