#include "model/adapter/transport/transfer.hpp"

namespace hcasim {

void Transfer::drop_front(std::uint32_t bytes, Time now) {
  if (bytes == 0) return;
  offset += bytes;
  length -= bytes;
  begin = std::min(now, end);
  for (Piece& piece : pieces) {
    const std::uint32_t dropped = std::min(bytes, piece.access.length);
    piece.access.address += dropped;
    piece.access.length -= dropped;
    piece.access.reach -= dropped;
    bytes -= dropped;
  }
  std::erase_if(pieces, [](const Piece& piece) { return piece.access.length == 0; });
}

std::uint32_t Transfer::bytes_done(Time now) const {
  if (length == 0 || now <= begin) return 0;
  if (now >= end) return length;
  const Time packet = (end - begin) / ceil_div(length, mtu);
  if (packet == Time{}) return length;
  return static_cast<std::uint32_t>(std::min<std::int64_t>((now - begin).ps / packet.ps * mtu, length));
}

Time Transfer::next_boundary(Time now) const {
  if (length == 0 || now <= begin || now >= end) return now;
  const Time packet = (end - begin) / ceil_div(length, mtu);
  return std::clamp(begin + packet * (bytes_done(now) / mtu + 1), now, end);
}

}  // namespace hcasim
