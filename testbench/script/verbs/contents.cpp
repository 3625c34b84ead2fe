#include "testbench/script/verbs/contents.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "base/text.hpp"

namespace hcasim::script {
namespace {

void add_bytes(Contents& contents, ConstBytes bytes) {
  constexpr std::size_t max_runs = 4;
  while (!bytes.empty()) {
    const auto value = static_cast<std::uint8_t>(bytes.front());
    const auto length = static_cast<std::size_t>(
        std::find_if(bytes.begin(), bytes.end(), [&](std::byte b) { return b != bytes.front(); }) -
        bytes.begin());
    bytes = bytes.subspan(length);
    contents.values.set(value);
    if (contents.runs.empty() || contents.runs.back().byte != value) {
      contents.more_runs |= contents.runs.size() == max_runs;
      if (!contents.more_runs) contents.runs.push_back({value});
    }
    if (!contents.more_runs) contents.runs.back().length += length;
  }
}

}  // namespace

std::string Contents::text() const {
  if (!mapped) return "memory that is not mapped";
  std::vector<std::string> parts;
  parts.reserve(runs.size() + 1);
  for (const Run& run : runs)
    parts.push_back(fmt::format(
        "{} of {}", format_quantity({static_cast<double>(run.length)}, Dimension::size), run.byte));
  if (more_runs) parts.emplace_back("more");
  return join(parts, ", then ");
}

Contents contents_of(const Stage& stage, const Memory& memory) {
  const Party& party = memory.on_peer ? stage.peer : stage.client;
  Contents contents;
  std::array<std::byte, page_size> page{};
  const auto look_at = [&](std::optional<BusAddress> address, std::uint64_t length) {
    page.fill({});
    if (address) party.platform.load(*address, Bytes(page).first(length));
    add_bytes(contents, Bytes(page).first(length));
  };
  for (const Extent& piece : memory.pieces) {
    for (std::uint64_t done = 0; done < piece.length; done += page_size)
      look_at(piece.address + done, std::min(page_size, piece.length - done));
  }
  if (!memory.pieces.empty()) return contents;

  const AddressSpace* process = party.process_of(memory);
  if (process == nullptr || !process->is_mapped(memory.address, memory.length)) return {.mapped = false};
  const VirtualAddress end = memory.address + memory.length;
  for (VirtualAddress at = memory.address; at < end; at = at.page_start() + page_size) {
    const std::optional<BusAddress> frame = process->frame_of(at.page_number());
    look_at(frame ? std::optional(*frame + at.page_offset()) : std::nullopt,
            std::min(page_size - at.page_offset(), end - at));
  }
  return contents;
}

}  // namespace hcasim::script
