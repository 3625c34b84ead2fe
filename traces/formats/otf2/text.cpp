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
  if (is(name, "mpi_recv")) return Kind::receive;
  if (is(name, "mpi_irecv_request")) return Kind::irecv_request;
  if (is(name, "mpi_irecv")) return Kind::irecv;
  if (is(name, "mpi_request_cancelled")) return Kind::cancelled;
  if (is(name, "mpi_collective_begin")) return Kind::collective_begin;
  if (is(name, "mpi_collective_end")) return Kind::collective_end;
  if (is(name, "non_blocking_collective_request")) return Kind::icollective_request;
  if (is(name, "non_blocking_collective_complete")) return Kind::icollective_complete;
  return std::nullopt;
}

/// The attributes of a line, "Label: value, ...", in lower case. Quoted names, which may hold anything, are
/// taken out.
class Otf2Attributes {
 public:
  void read(std::string_view line) {
    text_.clear();
    while (!line.empty()) {
      text_ += take_until(line, '"');
      take_until(line, '"');
    }
    std::transform(text_.begin(), text_.end(), text_.begin(), [](char c) { return lowered(c); });
  }

  /// Empty if there is no such attribute.
  std::string_view value(std::string_view label) const { return stripped(before(from(label), ',')); }
  /// All that follows the label.
  std::string_view from(std::string_view label) const {
    const std::size_t start = text_.find(label);
    return start == std::string::npos ? "" : std::string_view(text_).substr(start + label.size());
  }
  std::uint64_t number(std::string_view label, std::string_view expected) const {
    return integer_field(value(label), expected);
  }

 private:
  std::string text_;
};

/// The 4 in "name <4>".
std::optional<std::uint64_t> otf2_reference(std::string_view value) {
  take_until(value, '<');
  return to_integer(before(value, '>'));
}

/// The members follow "Members:", as locations "name <4>" or as ranks "4 (name <4>)".
std::optional<Otf2Group> read_otf2_group(std::string_view line, const Otf2Attributes& attributes) {
  if (!contains(line, "paradigm: \"mpi\"") && !is(attributes.value("paradigm:"), "mpi")) return std::nullopt;
  const std::string_view type = attributes.value("type:");
  if (is(type, "comm_self")) return Otf2Group{Otf2Group::Kind::self};
  if (!is_one_of(type, {"comm_locations", "comm_group"})) return std::nullopt;
  const bool is_world = is(type, "comm_locations");
  Otf2Group group{.kind = is_world ? Otf2Group::Kind::world : Otf2Group::Kind::listed,
                  .events_use_world_ranks = contains(attributes.from("flags:"), "global_members")};
  std::string_view list = attributes.from(" member");
  for (take_until(list, ':'); !stripped(list).empty();) {
    const std::string_view member = take_until(list, ',');
    const std::optional<std::uint64_t> number =
        is_world ? otf2_reference(member) : to_integer(first_word(member));
    if (!number) bad_field(member, "a member of the group");
    group.members.push_back(*number);
  }
  return group;
}

/// The peer or the root: "1 (name <1>)".
void read_otf2_partner(std::string_view value, Otf2Event& event) {
  event.partner = to_integer(first_word(value));
  event.partner_location = otf2_reference(value);
}

void read_otf2_message(const Otf2Attributes& attributes, std::string_view partner_label, Otf2Event& event) {
  event.length = attributes.number("length:", "'Length:' and a number of bytes");
  const std::string_view tag = attributes.value("tag:");
  if (tag.empty()) return;
  event.tag = static_cast<std::uint32_t>(integer_field(tag, "'Tag:' and a number"));
  event.communicator = otf2_reference(attributes.value("communicator:"));
  read_otf2_partner(attributes.value(partner_label), event);
}

void read_otf2_collective(const Otf2Attributes& attributes, Otf2Event& event) {
  const std::string_view operation = attributes.value("operation:");
  event.op = is(operation, "alltoallw") ? CollectiveOp::alltoallv : collective_named(operation);
  if (!event.op) return;
  event.communicator = otf2_reference(attributes.value("communicator:"));
  read_otf2_partner(attributes.value("root:"), event);
  event.totals = {attributes.number("sent:", "'Sent:' and a number of bytes"),
                  attributes.number("received:", "'Received:' and a number of bytes")};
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
      attributes_.read(rest);
      locations_.set_clock(attributes_.number("seconds:", "'Ticks per Seconds:' and a number"));
    } else if (is_one_of(name, {"location", "group", "comm"})) {
      read_definition(name, rest);
    } else if (in_events_) {
      read_event(name, rest);
    }
  }

  bool resembles_record(std::string_view line) const override {
    return begins(line, "mpi_") || to_otf2_kind(first_word(line)) || LineParser::resembles_record(line);
  }

  void finish() override { locations_.finish(); }

 private:
  void read_definition(std::string_view name, std::string_view rest) {
    const std::optional<std::uint64_t> id = to_integer(take_word(rest));
    if (!id) return;
    attributes_.read(rest);
    Otf2Ranks& ranks = locations_.ranks();
    if (is(name, "group")) {
      if (std::optional<Otf2Group> group = read_otf2_group(rest, attributes_))
        ranks.define_group(*id, std::move(*group));
    } else if (const std::optional<std::uint64_t> group = otf2_reference(attributes_.value("group:"))) {
      if (is(name, "location")) ranks.define_location(*id, *group);
      if (is(name, "comm")) ranks.define_communicator(*id, *group);
    }
  }

  void read_event(std::string_view name, std::string_view rest) {
    using Kind = Otf2Event::Kind;
    if (is_one_of(name, {"event", "additional"}) || name.starts_with("---")) return;
    const std::uint64_t location = integer_field(take_word(rest), "a location's number");
    const std::uint64_t ticks = integer_field(take_word(rest), "a time in ticks");
    const std::optional<Kind> kind = to_otf2_kind(name);
    if (!kind) return sink().skip("other OTF2 events");
    Otf2Event event{*kind, location, ticks};
    if (kind != Kind::enter && kind != Kind::leave) attributes_.read(rest);
    if (kind == Kind::send || kind == Kind::isend) read_otf2_message(attributes_, "receiver:", event);
    if (kind == Kind::receive || kind == Kind::irecv) read_otf2_message(attributes_, "sender:", event);
    if (kind == Kind::collective_end || kind == Kind::icollective_complete)
      read_otf2_collective(attributes_, event);
    if (event.has_request()) event.request = attributes_.number("request:", "'Request:' and a number");
    locations_.take(event);
  }

  Otf2Locations locations_;
  Otf2Attributes attributes_;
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
