#include "traces/formats/formats.hpp"
#include "traces/formats/otf2/locations.hpp"

namespace hcasim::traces {
namespace {

std::optional<Otf2Event::Kind> to_otf2_kind(std::string_view name) {
  using Kind = Otf2Event::Kind;
  if (is(name, "enter")) return Kind::enter;
  if (is(name, "leave")) return Kind::leave;
  if (is(name, "mpi_send")) return Kind::send;
  if (is(name, "mpi_isend")) return Kind::isend;
  if (is(name, "mpi_isend_complete")) return Kind::isend_complete;
  if (is(name, "mpi_recv") || is(name, "mpi_irecv")) return Kind::receive;
  if (is(name, "mpi_collective_end")) return Kind::collective;
  return std::nullopt;
}

/// The number after the last `label`, since quoted names come first and may hold anything.
std::uint64_t otf2_attribute(std::string_view attributes, std::string_view label, std::string_view expected) {
  for (std::size_t start = attributes.size(); start-- > 0;) {
    if (!begins(attributes.substr(start), label)) continue;
    return integer_field(stripped(before(attributes.substr(start + label.size()), ',')), expected);
  }
  bad_field("", expected);
}

/// The output of otf2-print: sections of definitions, then "EVENT LOCATION TICKS ATTRIBUTES".
class Otf2TextParser final : public LineParser {
 public:
  explicit Otf2TextParser(Sink& sink) : LineParser(sink), locations_(sink) {}

  void parse(std::string_view line) override {
    std::string_view rest = line;
    const std::string_view name = take_word(rest);
    if (name == "===") {
      in_events_ = is(first_word(rest), "events");
    } else if (is(name, "clock_properties")) {
      locations_.set_clock(otf2_attribute(rest, "seconds:", "'Ticks per Seconds:' and a number"));
    } else if (is(name, "location")) {
      const std::optional<std::uint64_t> location = to_integer(take_word(rest));
      const std::optional<std::uint64_t> group = to_integer(before(rest.substr(rest.rfind('<') + 1), '>'));
      if (location && group) locations_.set_group(*location, *group);
    } else if (in_events_) {
      read_event(name, rest);
    }
  }

  bool resembles_record(std::string_view line) const override {
    return begins(line, "mpi_") || to_otf2_kind(first_word(line)) || LineParser::resembles_record(line);
  }

  void finish() override { locations_.finish(); }

 private:
  void read_event(std::string_view name, std::string_view rest) {
    using Kind = Otf2Event::Kind;
    if (is_one_of(name, {"event", "additional"}) || name.starts_with("---")) return;
    const std::uint64_t location = integer_field(take_word(rest), "a location's number");
    const std::uint64_t ticks = integer_field(take_word(rest), "a time in ticks");
    const std::optional<Kind> kind = to_otf2_kind(name);
    if (!kind) return sink().skip("other OTF2 events");
    Otf2Event event{*kind, location, ticks};
    if (kind == Kind::send || kind == Kind::isend || kind == Kind::receive) {
      event.length = otf2_attribute(rest, "length:", "'Length:' and a number of bytes");
    }
    if (kind == Kind::isend || kind == Kind::isend_complete) {
      event.request = otf2_attribute(rest, "request:", "'Request:' and a number");
    }
    locations_.take(event);
  }

  Otf2Locations locations_;
  bool in_events_ = true;  ///< Text that was cut down with grep has no headings.
};

bool claims_otf2_text(std::string_view line) {
  if (begins(line, "=== otf2-print")) return true;
  return to_otf2_kind(take_word(line)) && to_integer(take_word(line)) && to_integer(take_word(line)) &&
         contains(line, ":");
}

}  // namespace

Format otf2_format() {
  return {.about = {"otf2", "OTF2 archives of MPI programs, or their otf2-print text", "mpi"},
          .is_program = true,
          .takes_time_unit = true,
          .claims_line = claims_otf2_text,
          .make_parser = new_parser<Otf2TextParser>,
          // An anchor file starts with a chunk marker, the byte order and its magic word.
          .claims_bytes =
              [](std::string_view head) { return head.starts_with('\x03') && head.find("OTF2") == 2; },
          .make_reader = make_otf2_archive_reader};
}

}  // namespace hcasim::traces
