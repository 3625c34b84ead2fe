#include "model/adapter/queues/fetched_wqe.hpp"

#include <algorithm>

#include "base/units.hpp"

namespace hcasim {
namespace {

constexpr std::uint64_t max_message = 2 * gib;

/// Either scatter entries or inline data, but not both.
Syndrome parse_data(FetchedWqe& wqe, ConstBytes bytes, const DeviceLimits& limits) {
  std::uint64_t total = 0;
  while (!bytes.empty()) {
    const auto segment = decode<DataSegment>(bytes);
    std::size_t used = DataSegment::size;
    if (segment.is_inline) {
      if (segment.length > bytes.size() - DataSegment::inline_header || wqe.is_read())
        return Syndrome::local_qp_operation;
      const ConstBytes data = bytes.subspan(DataSegment::inline_header, segment.length);
      wqe.inline_data.insert(wqe.inline_data.end(), data.begin(), data.end());
      used = ceil_div(DataSegment::inline_header + segment.length, wqe_unit) * wqe_unit;
    } else {
      wqe.segments.push_back(segment);
    }
    total += segment.length;
    bytes = bytes.subspan(used);
  }
  if (wqe.segments.size() > limits.max_sge || (!wqe.segments.empty() && !wqe.inline_data.empty())) {
    return Syndrome::local_qp_operation;
  }
  if (limits.iwarp && wqe.is_read() && wqe.segments.size() > 1) return Syndrome::local_qp_operation;
  if (total > max_message) return Syndrome::local_length;
  wqe.length = static_cast<std::uint32_t>(total);
  return Syndrome::none;
}

Syndrome parse_key_segment(FetchedWqe& wqe, ConstBytes bytes) {
  if (bytes.size() < wqe.key_segment.size()) return Syndrome::local_qp_operation;
  std::copy_n(bytes.begin(), wqe.key_segment.size(), wqe.key_segment.begin());
  wqe.inline_data.assign(bytes.begin() + BindSegment::size, bytes.end());
  return Syndrome::none;
}

}  // namespace

Syndrome FetchedWqe::parse(ConstBytes bytes, const DeviceLimits& limits) {
  next = decode<WqeLink>(bytes);
  control = decode<WqeControl>(bytes.subspan(WqeLink::size));
  segments.clear();
  inline_data.clear();
  length = 0;
  bytes = bytes.subspan(next_segment_size);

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
