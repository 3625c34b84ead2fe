#include "testbench/audit/meant_pages.hpp"

#include <utility>

namespace hcasim {

bool MeantPages::all_pages(GrantId holder, std::span<const Extent> ranges, auto holds) {
  for (const Extent& range : ranges) {
    const std::uint64_t first = range.address.page_number();
    const std::uint64_t end = first + range.address.pages_spanned(range.length);
    for (std::uint64_t page = first; page < end; ++page) {
      if (!holds(page << holder_bits | static_cast<std::uint64_t>(holder))) return false;
    }
  }
  return true;
}

void MeantPages::add(std::uint32_t slot, GrantId holder, std::span<const Extent> pages) {
  const auto number = static_cast<std::size_t>(holder);
  if (slot >= ios_.size()) ios_.resize(slot + 1);
  if (number >= cursors_.size()) cursors_.resize(number + 1);
  Io& io = ios_[slot];
  cursors_[number] = {slot, static_cast<std::uint32_t>(io.pages.size())};
  if (!std::exchange(io.awaits_index, true)) awaiting_index_.push_back(slot);
  all_pages(holder, pages, [&](HeldPage page) {
    io.pages.push_back(page);
    return true;
  });
}

void MeantPages::leave_index(Io& io) {
  for (; io.indexed > 0; --io.indexed)
    index_.erase_if(io.pages[io.indexed - 1], [](std::uint32_t& chunks) { return --chunks == 0; });
}

void MeantPages::remove(std::uint32_t slot, GrantId holder) {
  if (slot >= ios_.size()) return;
  Io& io = ios_[slot];
  leave_index(io);
  std::erase_if(io.pages,
                [&](HeldPage page) { return static_cast<GrantId>(page % (1U << holder_bits)) == holder; });
  if (!std::exchange(io.awaits_index, true)) awaiting_index_.push_back(slot);
}

void MeantPages::remove_all(std::uint32_t slot) {
  if (slot >= ios_.size()) return;
  leave_index(ios_[slot]);
  ios_[slot].pages.clear();
}

[[gnu::noinline]] bool MeantPages::is_in_index(HeldPage page) {
  for (const std::uint32_t slot : awaiting_index_) {
    Io& io = ios_[slot];
    for (; io.indexed < io.pages.size(); ++io.indexed) ++index_[io.pages[io.indexed]];
    io.awaits_index = false;
  }
  awaiting_index_.clear();
  return index_.find(page) != nullptr;
}

bool MeantPages::covers(GrantId holder, std::span<const Extent> ranges) {
  if (static_cast<std::size_t>(holder) >= cursors_.size()) return ranges.empty();
  Cursor& cursor = cursors_[static_cast<std::size_t>(holder)];
  const std::span<const HeldPage> likely = ios_[cursor.slot].pages;
  return all_pages(holder, ranges, [&](HeldPage page) {
    if (cursor.position >= likely.size() || likely[cursor.position] != page) return is_in_index(page);
    ++cursor.position;
    return true;
  });
}

}  // namespace hcasim
