#include "model/adapter/translation/host_access.hpp"

#include <algorithm>
#include <bit>
#include <utility>

namespace hcasim {
namespace {

/// Cuts the ranges down to their first `length` bytes, of which they have more.
std::span<Extent> shorten(std::span<Extent> ranges, std::uint64_t length) {
  std::size_t last = 0;
  for (; ranges[last].length < length; ++last) length -= ranges[last].length;
  ranges[last].length = length;
  return ranges.first(last + 1);
}

}  // namespace

// Entries are aligned to their size, so only a ring that software has placed oddly has one in two pages.
bool HostAccess::read_ring(RingRegion ring, VirtualAddress address, Bytes into, Time& time) {
  const std::size_t room = page_size - address.page_offset();
  if (into.size() > room) [[unlikely]]
    return read_ring(ring, address, into.first(room), time) &&
           read_ring(ring, address + room, into.subspan(room), time);
  const std::optional<BusAddress> found = translate_ring(ring, Need::local_read, address, into.size(), time);
  return found && dma_.read(*found, into, time);
}

bool HostAccess::write_ring(RingRegion ring, VirtualAddress address, ConstBytes data, Time& time) {
  const std::size_t room = page_size - address.page_offset();
  if (data.size() > room) [[unlikely]]
    return write_ring(ring, address, data.first(room), time) &&
           write_ring(ring, address + room, data.subspan(room), time);
  const std::optional<BusAddress> found = translate_ring(ring, Need::local_write, address, data.size(), time);
  return found && dma_.write(*found, data, time);
}

Translation HostAccess::translate(Transfer& transfer, Time start) {
  transfer.ranges.clear();
  Translation all{.first_page = start, .done = start};
  Packetization packets{static_cast<unsigned>(std::countr_zero(transfer.mtu)), transfer.offset,
                        std::exchange(transfer.translated, true)};
  for (Transfer::Piece& piece : transfer.pieces) {
    const Translation found = tpt_.translate(piece.access, packets, all.done, transfer.ranges);
    if (found.fault != Fault::none) {
      faulted_ = piece.access;
      if (found.fault == Fault::absent_page) {
        faulted_.reach -= static_cast<std::uint32_t>(found.absent_address - faulted_.address);
        faulted_.address = found.absent_address;
      }
      return found;
    }
    if (&piece == &transfer.pieces.front()) all.first_page = found.first_page;
    all.done = found.done;
    all.last_lookup = std::max(all.last_lookup, found.last_lookup);
    packets.offset += piece.access.length;
    piece.ranges_end = transfer.ranges.size();
  }
  return all;
}

bool HostAccess::uses(const Transfer& transfer, MptIndex index) const {
  return std::any_of(transfer.pieces.begin(), transfer.pieces.end(),
                     [&](const Transfer::Piece& piece) { return tpt_.index_of(piece.access.key) == index; });
}

void HostAccess::move(Transfer& transfer, std::uint32_t length, Bytes data) {
  Extent* const all = transfer.ranges.data();
  std::size_t first = 0;
  for (const Transfer::Piece& piece : transfer.pieces) {
    if (length == 0) return;
    std::span<Extent> ranges(all + std::exchange(first, piece.ranges_end), all + piece.ranges_end);
    if (length < piece.access.length) [[unlikely]]
      ranges = shorten(ranges, length);
    length -= std::min(length, piece.access.length);

    const Need need = piece.access.need;
    const bool write = need == Need::local_write || need == Need::remote_write;
    if (!data.empty()) data = move_bytes(ranges, write, data);
    probe_.touch({piece.access.key, ranges, write, need >= Need::remote_read, sim_now()});
  }
}

// Where no memory answers, a write is lost and a read returns all ones, as after a master abort.
Bytes HostAccess::move_bytes(std::span<const Extent> ranges, bool write, Bytes data) {
  for (const Extent& range : ranges) {
    const Bytes part = data.first(std::min<std::size_t>(range.length, data.size()));
    if (write) {
      dma_.write_booked(range.address, part);
    } else if (!dma_.read_booked(range.address, part)) {
      std::fill(part.begin(), part.end(), std::byte{0xFF});
    }
    data = data.subspan(part.size());
    if (data.empty()) break;
  }
  return data;
}

void HostAccess::write_back(Transfer& transfer, Bytes data) {
  Need& need = transfer.pieces.front().access.need;
  const Need checked_for = std::exchange(need, Need::remote_write);
  move(transfer, transfer.length, data);
  need = checked_for;
}

}  // namespace hcasim
