#include "model/adapter/translation/host_access.hpp"

#include <algorithm>
#include <bit>
#include <utility>

namespace hcasim {

// Entries are aligned to their size, so only a ring that software has placed oddly needs a second turn.
inline bool HostAccess::for_each_page(RingRegion ring, Need need, VirtualAddress address, std::size_t length,
                                      Time& time, auto transfer) {
  for (std::uint32_t done = 0; done < length;) {
    const auto rest = static_cast<std::uint32_t>(length - done);
    const auto part = std::min(rest, static_cast<std::uint32_t>(page_size - (address + done).page_offset()));
    const std::optional<BusAddress> found =
        tpt_.translate_ring_entry({ring.lkey, ring.pd, need, address + done, part, rest}, time);
    if (!found || !transfer(*found, done, part)) return false;
    done += part;
  }
  return true;
}

bool HostAccess::read_ring(RingRegion ring, VirtualAddress address, Bytes into, Time& time) {
  return for_each_page(ring, Need::local_read, address, into.size(), time,
                       [&](BusAddress found, std::uint32_t offset, std::uint32_t length) {
                         return dma_.read(found, into.subspan(offset, length), time);
                       });
}

bool HostAccess::write_ring(RingRegion ring, VirtualAddress address, ConstBytes data, Time& time) {
  return for_each_page(ring, Need::local_write, address, data.size(), time,
                       [&](BusAddress found, std::uint32_t offset, std::uint32_t length) {
                         return dma_.write(found, data.subspan(offset, length), time);
                       });
}

bool HostAccess::may_read(RingRegion ring, VirtualAddress address, std::uint32_t length, Time& time) {
  return tpt_.translate_ring_entry({ring.lkey, ring.pd, Need::local_read, address, length, length}, time)
      .has_value();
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
  std::size_t next = 0;
  for (const Transfer::Piece& piece : transfer.pieces) {
    const Need need = piece.access.need;
    const bool write = need == Need::local_write || need == Need::remote_write;
    const std::size_t first = next;
    for (; next < piece.ranges_end && length > 0; ++next) {
      Extent& range = transfer.ranges[next];
      range.length = std::min<std::uint64_t>(range.length, length);
      length -= static_cast<std::uint32_t>(range.length);
      if (data.empty()) continue;
      // Where no memory answers, a write is lost and a read returns all ones, as after a master abort.
      const Bytes part = data.first(std::min<std::size_t>(range.length, data.size()));
      if (write) {
        dma_.write_booked(range.address, part);
      } else if (!dma_.read_booked(range.address, part)) {
        std::fill(part.begin(), part.end(), std::byte{0xFF});
      }
      data = data.subspan(part.size());
    }
    if (next == first) return;
    probe_.touch({piece.access.key, std::span(transfer.ranges).subspan(first, next - first), write,
                  need >= Need::remote_read, sim_now()});
  }
}

void HostAccess::write_back(Transfer& transfer, Bytes data) {
  Need& need = transfer.pieces.front().access.need;
  const Need checked_for = std::exchange(need, Need::remote_write);
  move(transfer, transfer.length, data);
  need = checked_for;
}

}  // namespace hcasim
