#include "model/adapter/translation/table_store.hpp"

#include "firmware_cmds/abi/doorbells.hpp"

namespace hcasim {

TableStore::TableStore(const AdapterParams& params, DmaPort& dma)
    : params_(params.tpt),
      in_icm_(params.card.traits.has_icm()),
      dma_(dma),
      ddr_(in_icm_ ? 0 : params.card.ddr_size) {}

inline Time TableStore::book_ddr(std::size_t length, Time ready) {
  const Time transfer = params_.ddr_rate.time_for(length);
  return ddr_port_.book_ahead(sim_now(), ready, transfer) + params_.ddr_latency + transfer;
}

Time TableStore::book(bool write, std::uint32_t length, Time ready) {
  if (!in_icm_) return book_ddr(length, ready);
  return dma_.book({.to_host = write, .extent = {{}, length}, .packet = length}, ready).done;
}

bool TableStore::read(CardAddress address, Bytes into, Time& time) {
  if (in_icm_) return read_icm(address, into, time);
  if (!ddr_.contains(address - ddr_base, into.size())) return false;
  time = book_ddr(into.size(), time);
  ddr_.read(sim_now(), address - ddr_base, into);
  return true;
}

bool TableStore::write(CardAddress address, ConstBytes data, Time& time) {
  if (in_icm_) return write_icm(address, data, time);
  if (!ddr_.contains(address - ddr_base, data.size())) return false;
  time = book_ddr(data.size(), time);
  ddr_.write(sim_now(), address - ddr_base, data);
  return true;
}

[[gnu::noinline]] bool TableStore::read_icm(CardAddress address, Bytes into, Time& time) {
  while (!into.empty()) {
    const Extent piece = host_piece(address, into.size());
    if (piece.length == 0 || !dma_.read(piece.address, into.first(piece.length), time)) return false;
    address += piece.length;
    into = into.subspan(piece.length);
  }
  return true;
}

[[gnu::noinline]] bool TableStore::write_icm(CardAddress address, ConstBytes data, Time& time) {
  if (!is_mapped(address, data.size())) return false;
  while (!data.empty()) {
    // A read never passes an earlier write on the bus, so the adapter sees its own at once.
    const Extent piece = host_piece(address, data.size());
    time = dma_.book({.to_host = true, .extent = piece, .packet = mailbox_size}, time).done;
    if (!dma_.write_booked(piece.address, data.first(piece.length))) return false;
    address += piece.length;
    data = data.subspan(piece.length);
  }
  return true;
}

std::optional<std::uint32_t> TableStore::read_doorbell_record(std::uint32_t uar, std::uint32_t record,
                                                              Time& time) {
  const std::uint64_t context_size = page_size << layout.log_uar_context_pages;
  std::array<std::byte, doorbell_record_size> bytes{};
  if (!read(layout.uar_context_base + uar * context_size + record * doorbell_record_size, bytes, time))
    return std::nullopt;
  return load_be32(bytes);
}

Extent TableStore::host_piece(CardAddress address, std::uint64_t length) const {
  auto found = icm_.upper_bound(address);
  if (found == icm_.begin()) return {};
  const auto& [start, host] = *--found;
  const std::uint64_t offset = address - start;
  return offset < host.length ? Extent{host.address + offset, std::min(length, host.length - offset)}
                              : Extent{};
}

bool TableStore::is_mapped(CardAddress address, std::uint64_t length) const {
  for (std::uint64_t done = 0; done < length;) {
    const std::uint64_t found = host_piece(address + done, length - done).length;
    if (found == 0) return false;
    done += found;
  }
  return true;
}

bool TableStore::is_icm_mapped_to(CardAddress icm, Extent host) const {
  return host_piece(icm, host.length) == host;
}

bool TableStore::map_icm(CardAddress icm, Extent host) {
  const auto next = icm_.lower_bound(icm);
  const bool overlaps =
      host_piece(icm, 1).length != 0 || (next != icm_.end() && next->first - icm < host.length);
  if (overlaps || icm + host.length < icm) return false;
  icm_.emplace(icm, host);
  return true;
}

void TableStore::split_at(CardAddress address) {
  const Extent rest = host_piece(address, ~std::uint64_t{0});
  if (rest.length == 0 || icm_.contains(address)) return;
  std::prev(icm_.upper_bound(address))->second.length -= rest.length;
  icm_.emplace(address, rest);
}

bool TableStore::unmap_icm(CardAddress icm, std::uint64_t length) {
  if (!is_mapped(icm, length)) return false;
  split_at(icm);
  split_at(icm + length);
  icm_.erase(icm_.lower_bound(icm), icm_.lower_bound(icm + length));
  return true;
}

[[gnu::noinline]] bool TableStore::post_writes(std::uint64_t offset, ConstBytes data, std::size_t writes,
                                               Time arrival) {
  if (!ddr_.contains(offset, data.size())) return false;
  ddr_port_.book(sim_now(), params_.ddr_rate.time_for(data.size() / writes) * writes);
  ddr_.write_at(sim_now(), arrival, offset, data);
  return true;
}

bool TableStore::read_for_host(std::uint64_t offset, Bytes into) {
  Time time = sim_now();
  return !in_icm_ && read(ddr_base + offset, into, time);
}

}  // namespace hcasim
