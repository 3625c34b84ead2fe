#pragma once

#include <algorithm>
#include <cstdint>
#include <span>
#include <utility>
#include <vector>

#include "host_driver/modes/table.hpp"
#include "host_driver/verbs/page_layout.hpp"

namespace hcasim {

/// Cuts the pieces of a kernel buffer into runs that one key can cover. An empty piece, which is never the
/// first, stands for a fragment that goes under another key: it ends a run.
class PieceCursor {
 public:
  /// For `max_pages`: a key without a page list, which covers one physically contiguous range.
  static constexpr std::uint64_t contiguous = 0;

  explicit PieceCursor(const Buffer& buffer) : pieces_(buffer.pieces) {}

  bool done() const { return pieces_.empty(); }

  /// Takes the longest run of at most `max_pages` whose joints fall on page boundaries on both sides, and
  /// gives each contiguous part of it to `emit`. Returns the run's first address and its length.
  Extent take_run(std::uint64_t max_pages, auto emit) {
    Extent run{pieces_.front().address + used_, pieces_.front().length - used_};
    Extent part = run;
    const std::uint64_t limit =
        max_pages == contiguous ? ~std::uint64_t{0} : max_pages * page_size - run.address.page_offset();
    std::size_t taken = 1;
    for (; taken < pieces_.size() && pieces_[taken].length != 0 && run.length < limit; ++taken) {
      const Extent next = pieces_[taken];
      if (next.address != part.end()) {
        if (max_pages == contiguous || next.address.page_offset() != 0 || part.end().page_offset() != 0)
          break;
        emit(std::exchange(part, {next.address, 0}));
      }
      part.length += next.length;
      run.length += next.length;
    }

    // What goes beyond the limit is the end of the last piece, and is left for the next run.
    const std::uint64_t excess = run.length - std::min(run.length, limit);
    part.length -= excess;
    run.length -= excess;
    pieces_ = pieces_.subspan(excess == 0 ? taken : taken - 1);
    used_ = excess == 0 ? 0 : pieces_.front().length - excess;
    while (!done() && at_fragment()) pieces_ = pieces_.subspan(1);
    emit(part);
    return run;
  }

  Extent take_run(std::uint64_t max_pages) {
    return take_run(max_pages, [](Extent) {});
  }
  Extent take_pages(std::uint64_t max_pages, std::vector<BusAddress>& pages) {
    pages.clear();
    return take_run(max_pages, [&](Extent part) { append_pages(pages, part); });
  }

 private:
  bool at_fragment() const { return pieces_.front().length == 0; }

  std::span<const Extent> pieces_;
  std::uint64_t used_ = 0;  ///< Of the first piece.
};

/// How many of the buffer's first bytes that many runs cover; there is always at least one.
inline std::uint64_t reach_of_runs(const Buffer& buffer, std::uint64_t runs, std::uint64_t max_pages) {
  PieceCursor cursor(buffer);
  std::uint64_t bytes = 0;
  for (runs = std::max<std::uint64_t>(runs, 1); runs > 0 && !cursor.done(); --runs)
    bytes += cursor.take_run(max_pages).length;
  return bytes;
}

inline std::uint32_t count_runs(const Buffer& buffer, std::uint64_t max_pages) {
  std::uint32_t runs = 0;
  for (PieceCursor cursor(buffer); !cursor.done(); ++runs) cursor.take_run(max_pages);
  return runs;
}

/// The chunks that a request has beside those of its runs.
inline std::uint32_t count_fragments(const Buffer& buffer) {
  return static_cast<std::uint32_t>(std::count_if(buffer.pieces.begin(), buffer.pieces.end(),
                                                  [](const Extent& piece) { return piece.length == 0; }));
}

/// Kernel modes give a run the iova of its first bus address.
inline Chunk chunk_of(Key key, Extent run) {
  return {key, {run.address.value}, static_cast<std::uint32_t>(run.length)};
}

/// Names the buffer by bus address, under a key for all memory.
inline void name_physically(Exposure& exposure, Key key) {
  for (PieceCursor cursor(exposure.buffer); !cursor.done();)
    exposure.chunks.push_back(chunk_of(key, cursor.take_run(PieceCursor::contiguous)));
}

/// For a key that serves both directions.
constexpr Access rights_for(ModeRole role) {
  if (role == ModeRole::local) return Access::local_write;
  if (role == ModeRole::local_with_open_sinks) return Access::local_write | Access::remote_write;
  return Access::local_write | Access::remote_write | Access::remote_read;
}

/// For a key that serves one request.
constexpr Access rights_for(ModeRole role, Direction direction) {
  return rights_for(role) &
         (direction == Direction::read ? Access::local_write | Access::remote_write : Access::remote_read);
}

}  // namespace hcasim
