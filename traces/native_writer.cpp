#include "traces/native_writer.hpp"

#include <fmt/core.h>

#include <utility>

#include "traces/formats/native_collectives.hpp"
#include "traces/formats/native_words.hpp"

namespace hcasim {
namespace {

/// Exact, in microseconds, without trailing zeros.
std::string native_time(Time time) {
  std::string text = fmt::format("{}.{:06}", time.ps / 1'000'000, time.ps % 1'000'000);
  text.erase(text.find_last_not_of('0') + 1);
  if (text.back() == '.') text.pop_back();
  return text + "us";
}

std::string native_event_name(const Event& event) {
  for (const auto& [name, kind] : traces::native_kinds) {
    if (kind == event.kind) return std::string(name);
  }
  return event.direction == Direction::read ? "read" : "write";
}

}  // namespace

NativeWriter::NativeWriter(OutputFile& file, std::string_view preset, std::string_view pace,
                           std::uint32_t world_size)
    : file_(file), world_(Members::first(world_size)) {
  const unsigned version = world_size > 0 ? traces::native_mpi_version : 1;
  file_.write(fmt::format("{} {}\npreset {}\npace {}\n", traces::native_magic, version, preset, pace));
  if (world_size > 0) file_.write(fmt::format("ranks {}\n", world_size));
}

void NativeWriter::unpaired(std::string_view reason) {
  file_.write(fmt::format("unpaired {}\n", traces::as_note(reason)));
}

void NativeWriter::note(std::string_view text) {
  file_.write(fmt::format("note {}\n", traces::as_note(text)));
}

void NativeWriter::write(const Event& event) {
  const bool has_ranks = world_.size() > 0;
  if (!has_ranks && needs_talking_ranks(event.kind)) return;
  std::string line = fmt::format("{} {} ", native_time(event.time), event.stream);
  line +=
      event.collective ? traces::native_collective_text(*event.collective, world_) : native_event_name(event);
  if (traces::has_size(event.kind)) line += fmt::format(" {}", event.size);
  if (has_ranks && event.peer) line += fmt::format(" peer={}", *event.peer);
  if (has_ranks && event.match != 0) line += fmt::format(" match={}", event.match);
  if (event.address) line += fmt::format(" address={:#x}", event.address->value);
  std::string_view lead = " layout=";
  for (const LayoutPiece& piece : event.layout) {
    line += fmt::format("{}{}+{}", std::exchange(lead, ","), piece.offset, piece.length);
  }
  if (event.kind == EventKind::remap) {
    line += fmt::format(" new_address={:#x} new_size={}", event.new_address.value, event.new_size);
  }
  const bool names_itself =
      event.kind == EventKind::reg || event.kind == EventKind::dereg || event.kind == EventKind::bind;
  if (event.tag != 0 || names_itself) line += fmt::format(" tag={}", event.tag);
  if (event.region != 0 || event.kind == EventKind::bind) line += fmt::format(" region={}", event.region);
  lead = " rights=";
  for (const auto& [name, right] : traces::native_rights) {
    if (has_any(event.rights, right)) line += fmt::format("{}{}", std::exchange(lead, ","), name);
  }
  if (event.async) line += " async";
  if (event.remap_after) line += " remap_after";
  if (event.duration != Time{}) line += fmt::format(" duration={}", native_time(event.duration));
  if (event.process != 0 || has_ranks) line += fmt::format(" process={}", event.process);
  line += '\n';
  file_.write(line);
}

}  // namespace hcasim
