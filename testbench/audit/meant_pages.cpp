#include "testbench/audit/meant_pages.hpp"

#include <utility>

namespace hcasim {
namespace {

std::uint64_t index_key(std::uint64_t page, GrantId holder) {
  constexpr unsigned holder_bits = 24;
  return page << holder_bits | static_cast<std::uint64_t>(holder);
}

}  // namespace

void MeantPages::add(std::uint32_t slot, GrantId holder, std::span<const Extent> pages) {
  const auto number = static_cast<std::size_t>(holder);
  if (slot >= ios_.size()) ios_.resize(slot + 1);
  if (number >= cursors_.size()) cursors_.resize(number + 1);
  std::vector<Run>& runs = ios_[slot].runs;
  cursors_[number] = {slot, static_cast<std::uint32_t>(runs.size())};
  for (const Extent& range : pages) runs.push_back({holder, range});
  note_change(slot);
}

void MeantPages::remove(std::uint32_t slot, GrantId holder) {
  if (slot >= ios_.size()) return;
  leave_index(ios_[slot]);
  std::erase_if(ios_[slot].runs, [&](const Run& run) { return run.holder == holder; });
  note_change(slot);
}

void MeantPages::remove_all(std::uint32_t slot) {
  if (slot >= ios_.size()) return;
  leave_index(ios_[slot]);
  ios_[slot].runs.clear();
}

bool MeantPages::covers(GrantId holder, std::span<const Extent> ranges) {
  if (static_cast<std::size_t>(holder) >= cursors_.size()) return ranges.empty();
  Cursor& cursor = cursors_[static_cast<std::size_t>(holder)];
  const std::span<const Run> runs = ios_[cursor.slot].runs;
  std::uint32_t next = cursor.run;
  for (const Extent& range : ranges) {
    const bool expected = next < runs.size() && runs[next].holder == holder &&
                          runs[next].range.address <= range.address && range.end() <= runs[next].range.end();
    if (!expected && !is_in_index(holder, range)) return false;
    if (expected && range.end() == runs[next].range.end()) ++next;
  }
  cursor.run = next;
  return true;
}

void MeantPages::note_change(std::uint32_t slot) {
  if (!std::exchange(ios_[slot].awaits_index, true)) awaiting_index_.push_back(slot);
}

[[gnu::noinline]] bool MeantPages::is_in_index(GrantId holder, Extent range) {
  for (const std::uint32_t slot : awaiting_index_) {
    Io& io = ios_[slot];
    for (; io.indexed < io.runs.size(); ++io.indexed) {
      const Run& run = io.runs[io.indexed];
      for_each_page_of(run.range, [&](std::uint64_t page) { ++index_[index_key(page, run.holder)]; });
    }
    io.awaits_index = false;
  }
  awaiting_index_.clear();

  bool found = true;
  for_each_page_of(range,
                   [&](std::uint64_t page) { found &= index_.find(index_key(page, holder)) != nullptr; });
  return found;
}

void MeantPages::leave_index(Io& io) {
  for (; io.indexed > 0; --io.indexed) {
    const Run& run = io.runs[io.indexed - 1];
    for_each_page_of(run.range, [&](std::uint64_t page) {
      index_.erase_if(index_key(page, run.holder), [](std::uint32_t& chunks) { return --chunks == 0; });
    });
  }
}

}  // namespace hcasim
