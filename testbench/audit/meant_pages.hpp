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
    for (const Run& run : ios_[slot].runs) for_each_page_of(run.range, visit);
  }

 private:
  struct Run {
    GrantId holder{};
    Extent range;
  };
  // Nearly every access goes through the pages of the I/O that used its holder last, in their order. Only
  // when one does not are the pages of all open I/Os entered in `index_`.
  struct Io {
    std::vector<Run> runs;
    std::size_t indexed = 0;  ///< How many of them, from the first, are in the index.
    bool awaits_index = false;
  };
  /// Where a holder's next access is expected.
  struct Cursor {
    std::uint32_t slot = 0;
    std::uint32_t run = 0;
  };

  static void for_each_page_of(Extent range, auto visit) {
    const std::uint64_t first = range.address.page_number();
    const std::uint64_t end = first + range.address.pages_spanned(range.length);
    for (std::uint64_t page = first; page < end; ++page) visit(page);
  }
  void note_change(std::uint32_t slot);
  bool is_in_index(GrantId holder, Extent range);
  void leave_index(Io& io);

  std::vector<Io> ios_;
  std::vector<Cursor> cursors_;
  std::vector<std::uint32_t> awaiting_index_;
  FlatMap<std::uint32_t> index_;  ///< How many chunks mean each page to be reached through each holder.
};

}  // namespace hcasim
