#pragma once

#include <cstdint>
#include <span>
#include <vector>

#include "base/flat_map.hpp"
#include "base/probe_listener.hpp"

namespace hcasim {

/// The pages that open I/Os mean to be reached, each through one region, FMR or window. An I/O is known by
/// its slot, which is a small number.
class MeantPages {
 public:
  void add(std::uint32_t slot, GrantId holder, std::span<const Extent> pages);
  void remove(std::uint32_t slot, GrantId holder);
  void remove_all(std::uint32_t slot);

  /// Whether some I/O means each of these pages to be reached through that holder.
  bool covers(GrantId holder, std::span<const Extent> ranges);
  /// Calls `visit` with the number of each page of an I/O.
  void for_each_page(std::uint32_t slot, auto visit) const {
    if (slot >= ios_.size()) return;
    for (const HeldPage page : ios_[slot].pages) visit(page >> holder_bits);
  }

 private:
  /// A page's number, and below it the holder that it is reached through.
  using HeldPage = std::uint64_t;
  static constexpr unsigned holder_bits = 24;

  // Nearly every access goes through the pages of the I/O that used its holder last, in their order. Only
  // when one does not are the pages of all open I/Os entered in `index_`.
  struct Io {
    std::vector<HeldPage> pages;
    std::size_t indexed = 0;  ///< How many of them, from the first, are in the index.
    bool awaits_index = false;
  };
  /// Where a holder's last access ended.
  struct Cursor {
    std::uint32_t slot = 0;
    std::uint32_t position = 0;
  };

  static bool all_pages(GrantId holder, std::span<const Extent> ranges, auto holds);
  bool is_in_index(HeldPage page);
  void leave_index(Io& io);

  std::vector<Io> ios_;
  std::vector<Cursor> cursors_;
  std::vector<std::uint32_t> awaiting_index_;
  FlatMap<std::uint32_t> index_;  ///< How many chunks mean each page.
};

}  // namespace hcasim
