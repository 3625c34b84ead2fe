#pragma once

#include "firmware_cmds/abi/wqe.hpp"
#include "model/adapter/translation/tpt.hpp"

namespace hcasim {

/// One burst of payload on its way between host memory and the link.
struct Transfer {
  struct Piece {
    TptAccess access;
    std::size_t ranges_end = 0;
  };

  std::vector<Piece> pieces;
  std::vector<Extent> ranges;
  std::uint32_t offset = 0;  ///< In its message.
  std::uint32_t length = 0;
  std::uint32_t mtu = 0;
  bool translated = false;  ///< At least once.
  /// Its packets are spread evenly over this time.
  Time begin;
  Time end;

  /// Makes it bytes `skip` to `skip + bytes` of a scatter list.
  void select(std::span<const DataSegment> list, std::uint32_t skip, std::uint32_t bytes, Pd pd, Need need);
  void clear() {
    pieces.clear();
    length = 0;
    translated = false;
  }
  /// Leaves out the first `bytes`, which ends at `now`. It must then be translated again.
  void drop_front(std::uint32_t bytes, Time now);

  /// What the bus carries for it, once it is translated. On the link it starts that far into its message.
  DmaBurst burst(bool to_host, std::uint32_t message_offset) const {
    return {to_host, {ranges.front().address, length}, message_offset, mtu, ranges};
  }
  std::uint32_t bytes_done(Time now) const;
  /// When the packet that is moving at `now` ends.
  Time next_boundary(Time now) const;
};

[[gnu::always_inline]] inline void Transfer::select(std::span<const DataSegment> list, std::uint32_t skip,
                                                    std::uint32_t bytes, Pd pd, Need need) {
  clear();
  offset = skip;
  length = bytes;
  for (const DataSegment& segment : list) {
    if (bytes == 0) return;
    if (skip >= segment.length) {
      skip -= segment.length;
      continue;
    }
    const std::uint32_t reach = segment.length - skip;
    const std::uint32_t taken = std::min(reach, bytes);
    pieces.push_back({{segment.lkey, pd, need, segment.address + skip, taken, reach}});
    bytes -= taken;
    skip = 0;
  }
}

}  // namespace hcasim
