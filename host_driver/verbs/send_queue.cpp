#include <algorithm>

#include "firmware_cmds/abi/tables.hpp"
#include "host_driver/verbs/work_queues.hpp"

namespace hcasim {
namespace {

/// Lays the segments of one send WQE end to end.
class SendWqe {
 public:
  /// Returns false for a request that no WQE of this queue can hold.
  bool build(const SendRequest& request, bool signalled, const QueueShape& shape, Platform& platform) {
    const WqeOpcode opcode = request.opcode;
    add(WqeLink{});
    add(WqeControl{
        .strong_order = opcode == WqeOpcode::fast_register || opcode == WqeOpcode::local_invalidate,
        .signalled = signalled,
        .solicited = request.solicited,
        .immediate = opcode == WqeOpcode::send_invalidate ? request.key.value : request.immediate,
        .invalidates_sink = request.invalidates_sink});
    if (shape.sends_datagrams) {
      if (request.datagram == nullptr) return false;
      add(*request.datagram, platform.chip_traits());
      return (opcode == WqeOpcode::send || opcode == WqeOpcode::send_immediate) && add_data(request, shape);
    }
    switch (opcode) {
      case WqeOpcode::compare_swap:
      case WqeOpcode::fetch_add:
        add(RemoteSegment{request.address, request.key});
        add(request.operands);
        return request.gather.size() == 1 && add_data(request, shape);
      case WqeOpcode::rdma_read:
        if (!request.inline_data.empty()) return false;
        [[fallthrough]];
      case WqeOpcode::rdma_write:
      case WqeOpcode::rdma_write_immediate:
        add(RemoteSegment{request.address, request.key});
        [[fallthrough]];
      case WqeOpcode::send:
      case WqeOpcode::send_immediate:
      case WqeOpcode::send_invalidate:
        return add_data(request, shape);
      case WqeOpcode::bind:
        add_bind(request);
        return true;
      case WqeOpcode::fast_register:
        add_fast_register(request, shape, platform);
        return true;
      case WqeOpcode::local_invalidate:
        add(InvalidateSegment{request.key});
        return true;
      case WqeOpcode::nop:
        return true;
    }
    return false;
  }

  ConstBytes bytes() const { return ConstBytes(bytes_).first(size_); }
  std::uint8_t units() const { return static_cast<std::uint8_t>(size_ / wqe_unit); }

 private:
  template <typename Segment>
  void add(const Segment& segment, auto... variant) {
    encode_into(Bytes(bytes_).subspan(size_), segment, variant...);
    size_ += Segment::size;
  }

  bool add_data(const SendRequest& request, const QueueShape& shape) {
    const ConstBytes data = request.inline_data;
    if (data.empty()) {
      if (request.gather.size() > shape.max_chunks) return false;
      for (const Chunk& chunk : request.gather) {
        // The top bit of a count would mark the segment as inline.
        if (chunk.length >> 31 != 0) return false;
        add(DataSegment{chunk.iova, chunk.length, chunk.key});
      }
      return true;
    }
    if (data.size() > shape.max_inline || !request.gather.empty()) return false;
    const Bytes segment =
        Bytes(bytes_).subspan(size_, ceil_div(DataSegment::inline_header + data.size(), wqe_unit) * wqe_unit);
    encode_into(segment, DataSegment{.length = static_cast<std::uint32_t>(data.size()), .is_inline = true});
    std::fill(std::copy(data.begin(), data.end(), segment.begin() + DataSegment::inline_header),
              segment.end(), std::byte{0});
    size_ += segment.size();
    return true;
  }

  template <typename Segment>
  static Segment granting(const SendRequest& request) {
    return {.remote_atomic = has_any(request.rights, Access::remote_atomic),
            .remote_write = has_any(request.rights, Access::remote_write),
            .remote_read = has_any(request.rights, Access::remote_read),
            .start = request.address,
            .length = request.length};
  }

  void add_bind(const SendRequest& request) {
    auto segment = granting<BindSegment>(request);
    segment.new_rkey = request.key;
    segment.region_lkey = request.region;
    add(segment);
  }

  void add_fast_register(const SendRequest& request, const QueueShape& shape, Platform& platform) {
    auto segment = granting<FastRegisterSegment>(request);
    segment.local_write = has_any(request.rights, Access::local_write);
    segment.page_code = static_cast<std::uint8_t>(request.shift - page_shift);
    segment.key = request.key;
    segment.set_page_list(request.page_list);
    const std::uint64_t last = request.address.value + request.length - 1;
    const std::uint64_t pages = (last >> request.shift) - (request.address.value >> request.shift) + 1;
    segment.list_follows = pages != 0 && pages <= shape.max_inline_pages;
    add(segment);
    if (!segment.list_follows) return;
    const Bytes list = Bytes(bytes_).subspan(size_, ceil_div(pages * mtt_entry_size, wqe_unit) * wqe_unit);
    platform.load(request.page_list, list);
    size_ += list.size();
  }

  std::array<std::byte, max_wqe_size> bytes_;
  std::size_t size_ = 0;
};

}  // namespace

SendQueue::SendQueue(Driver& driver, Qpn qpn, BusAddress ring, const QueueShape& shape)
    : WorkQueue(driver, qpn, ring, shape), posted_(shape.slots()) {
  if (driver.device().chip.has_records()) driver.write_record(driver.first_record(qpn), 0);
}

std::uint64_t SendQueue::largest_wqe(const QueueShape& shape) {
  const std::uint64_t data =
      std::max(shape.max_chunks * DataSegment::size, DataSegment::inline_header + shape.max_inline);
  return std::max(header_bytes(shape.sends_datagrams) + data,
                  next_segment_size + FastRegisterSegment::size + shape.max_inline_pages * mtt_entry_size);
}

Errno SendQueue::add(const SendRequest& request, std::uint64_t id, bool signalled) {
  if (outstanding() >= shape_.depth) return Errno::enomem;
  SendWqe wqe;
  if (!wqe.build(request, signalled, shape_, driver_.platform())) return Errno::einval;
  const bool has_records = driver_.device().chip.has_records();
  if (has_records && unrung_ == SendDoorbell::max_count) ring();
  driver_.platform().spend(driver_.costs().post_send +
                           driver_.costs().copy_rate.time_for(request.inline_data.size()));

  const WqeLink link{shape_.address_of(head_), request.opcode, has_records || unrung_ == 0, request.fence,
                     wqe.units()};
  if (unrung_ == 0) {
    doorbell_ = {.qpn = qpn_,
                 .opcode = link.opcode,
                 .fence = link.fence,
                 .units = link.units,
                 .address = link.address,
                 .posted_before = static_cast<std::uint16_t>(head_)};
  }
  const bool concerns_keys = request.opcode >= WqeOpcode::bind || request.invalidates_sink;
  posted_[shape_.slot_of(head_)] = {id, request.opcode, concerns_keys ? note_grants(request) : GrantMark{},
                                    link.has_doorbell};
  store(wqe.bytes(), link);
  return Errno::ok;
}

inline GrantMark SendQueue::note_grants(const SendRequest& request) {
  GrantLedger& grants = driver_.mpt().grants();
  const bool ends_keys = request.opcode == WqeOpcode::bind || request.opcode == WqeOpcode::local_invalidate;
  const bool gives_key = request.opcode == WqeOpcode::bind || request.opcode == WqeOpcode::fast_register;
  GrantMark ended = ends_keys ? grants.mark(request.key) : GrantMark{};
  if (request.invalidates_sink && !request.gather.empty()) ended = grants.mark(request.gather.front().key);
  if (gives_key && request.length > 0) grants.grant(request.key, request.length, request.rights);
  return ended;
}

void SendQueue::ring() {
  if (unrung_ == 0) return;
  doorbell_.count = static_cast<std::uint8_t>(std::exchange(unrung_, 0));
  if (driver_.device().chip.has_records()) driver_.write_record(driver_.first_record(qpn_), head_ & 0xFFFF);
  if (doorbell_.count == 1 && doorbell_.units <= driver_.device().limits.max_doorbell_wqe_units) {
    ring_with_wqe();
  } else {
    driver_.ring_doorbell(doorbell_, driver_.device().chip);
  }
}

void SendQueue::ring_with_wqe() const {
  std::array<std::byte, SendDoorbell::size + max_wqe_size> buffer;
  const Bytes write = Bytes(buffer).first(SendDoorbell::size + doorbell_.units * wqe_unit);
  encode_into(write, doorbell_, driver_.device().chip);
  driver_.platform().load(ring_ + doorbell_.address, write.subspan(SendDoorbell::size));
  driver_.platform().mmio_write(Bar::uar, driver_.device().doorbell_page() + doorbell_with_wqe_offset, write);
}

Completion SendQueue::complete(const Cqe& cqe) {
  const std::uint32_t oldest = tail_;
  const std::uint32_t named = retire_through(cqe);
  // Every WQE that fails has a CQE, or an implied one, so those before this one that had none have executed.
  const std::uint32_t executed_end = cqe.failed() ? named : named + 1;
  for (std::uint32_t wqe = oldest; wqe != executed_end; ++wqe)
    driver_.mpt().grants().revoke(posted_[shape_.slot_of(wqe)].ends);
  const Posted& posted = posted_[shape_.slot_of(named)];
  return {.id = posted.id,
          .status = cqe.syndrome(),
          .is_send = true,
          .opcode = posted.opcode,
          .byte_count = cqe.byte_count};
}

std::optional<Cqe> SendQueue::implied_flush() const {
  if (outstanding() == 0 || posted_[shape_.slot_of(tail_)].has_doorbell) return std::nullopt;
  return Cqe::error(qpn_, shape_.address_of(tail_), true, Syndrome::flushed);
}

}  // namespace hcasim
