#include "model/adapter/queues/fetched_wqe.hpp"

#include <algorithm>
#include <cstring>

#include "base/units.hpp"

namespace hcasim {
namespace {

constexpr std::uint64_t max_message = 2 * gib;

[[gnu::always_inline]] inline Syndrome parse_data(FetchedWqe& wqe, ConstBytes bytes,
                                                  const DeviceLimits& limits) {
  std::uint64_t total = 0;
  while (!bytes.empty()) {
    const auto segment = decode<DataSegment>(bytes);
    std::size_t used = DataSegment::size;
    if (segment.is_inline) {
      if (segment.length > bytes.size() - DataSegment::inline_header || wqe.is_read())
        return Syndrome::local_qp_operation;
      const ConstBytes data = bytes.subspan(DataSegment::inline_header, segment.length);
      wqe.inline_data.insert(wqe.inline_data.end(), data.begin(), data.end());
      wqe.inline_runs.push_back({static_cast<std::uint32_t>(total), segment.length});
      used = ceil_div(DataSegment::inline_header + segment.length, wqe_unit) * wqe_unit;
    } else {
      wqe.segments.push_back(segment);
    }
    total += segment.length;
    bytes = bytes.subspan(used);
  }
  if (wqe.segments.size() > limits.max_sge) return Syndrome::local_qp_operation;
  if (limits.iwarp && wqe.is_read() && wqe.segments.size() > 1) return Syndrome::local_qp_operation;
  if (total > max_message) return Syndrome::local_length;
  wqe.length = static_cast<std::uint32_t>(total);
  return Syndrome::none;
}

Syndrome parse_key_segment(FetchedWqe& wqe, ConstBytes bytes) {
  if (bytes.size() < wqe.key_segment.size()) return Syndrome::local_qp_operation;
  std::memcpy(wqe.key_segment.data(), bytes.data(), wqe.key_segment.size());
  if (bytes.size() > BindSegment::size)
    wqe.inline_data.assign(bytes.begin() + BindSegment::size, bytes.end());
  return Syndrome::none;
}

Syndrome parse_atomic(FetchedWqe& wqe, ConstBytes bytes, const DeviceLimits& limits) {
  if (bytes.size() < RemoteSegment::size + AtomicSegment::size) return Syndrome::local_qp_operation;
  wqe.remote = decode<RemoteSegment>(bytes);
  wqe.operands = decode<AtomicSegment>(bytes.subspan(RemoteSegment::size));
  const Syndrome syndrome = parse_data(wqe, bytes.subspan(RemoteSegment::size + AtomicSegment::size), limits);
  if (syndrome != Syndrome::none) return syndrome;
  // A larger buffer gets the old value in its first bytes.
  if (wqe.length < AtomicSegment::operand_size) return Syndrome::local_length;
  wqe.length = AtomicSegment::operand_size;
  return Syndrome::none;
}

bool offers(Transport transport, WqeOpcode opcode) {
  using enum WqeOpcode;
  if (transport == Transport::rc || opcode == nop || opcode == send || opcode == send_immediate) return true;
  return transport == Transport::uc &&
         (opcode == rdma_write || opcode == rdma_write_immediate || opcode >= bind);
}

}  // namespace

std::uint32_t FetchedWqe::gathered_before(std::uint32_t offset) const {
  std::uint32_t gathered = offset;
  for (const InlineRun& run : inline_runs)
    gathered -= std::min(run.length, offset - std::min(offset, run.offset));
  return gathered;
}

void FetchedWqe::insert_inline(std::uint32_t offset, std::uint32_t count,
                               std::vector<std::byte>& data) const {
  auto source = inline_data.begin();
  for (const InlineRun& run : inline_runs) {
    const std::uint32_t first = std::max(run.offset, offset);
    const std::uint32_t end = std::min(run.offset + run.length, offset + count);
    if (first < end)
      data.insert(data.begin() + (first - offset), source + (first - run.offset),
                  source + (end - run.offset));
    source += run.length;
  }
  data.resize(count);
}

Syndrome FetchedWqe::parse(ConstBytes bytes, const CardProfile& card, Transport transport) {
  const DeviceLimits& limits = card.limits;
  decode_into(next, bytes);
  decode_into(control, bytes.subspan(WqeLink::size));
  segments.clear();
  inline_data.clear();
  inline_runs.clear();
  length = 0;
  bytes = bytes.subspan(next_segment_size);

  if (!offers(transport, self.opcode)) return Syndrome::local_qp_operation;
  if (transport == Transport::ud && uses_link()) {
    if (bytes.size() < DatagramSegment::size) return Syndrome::local_qp_operation;
    datagram = decode<DatagramSegment>(bytes, card.traits);
    bytes = bytes.subspan(DatagramSegment::size);
  }

  using enum WqeOpcode;
  switch (self.opcode) {
    case nop:
      return Syndrome::none;
    case send:
    case send_immediate:
      return parse_data(*this, bytes, limits);
    case rdma_write:
    case rdma_write_immediate:
    case rdma_read:
      if (bytes.size() < RemoteSegment::size) break;
      remote = decode<RemoteSegment>(bytes);
      return parse_data(*this, bytes.subspan(RemoteSegment::size), limits);
    case compare_swap:
    case fetch_add:
      return parse_atomic(*this, bytes, limits);
    case bind:
      return parse_key_segment(*this, bytes);
    case send_invalidate:
      if (!limits.fast_register) break;
      return parse_data(*this, bytes, limits);
    case fast_register:
    case local_invalidate:
      if (!limits.fast_register) break;
      return parse_key_segment(*this, bytes);
  }
  return Syndrome::local_qp_operation;
}

}  // namespace hcasim
