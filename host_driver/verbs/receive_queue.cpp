#include "host_driver/verbs/work_queues.hpp"

namespace hcasim {
namespace {

WqeOpcode as_posted_by_peer(ReceiveOpcode opcode) {
  switch (opcode) {
    case ReceiveOpcode::send_last_immediate:
    case ReceiveOpcode::send_only_immediate:
      return WqeOpcode::send_immediate;
    case ReceiveOpcode::write_last_immediate:
    case ReceiveOpcode::write_only_immediate:
      return WqeOpcode::rdma_write_immediate;
    case ReceiveOpcode::send_last_invalidate:
    case ReceiveOpcode::send_only_invalidate:
      return WqeOpcode::send_invalidate;
    default:
      return WqeOpcode::send;
  }
}

/// Where a send's link has its opcode, a Tavor receive's has bit 0 set.
constexpr WqeOpcode receive_linked{1};

}  // namespace

ReceiveQueue::ReceiveQueue(Driver& driver, Qpn qpn, BusAddress ring, const QueueShape& shape)
    : WorkQueue(driver, qpn, ring, shape), ids_(shape.slots()) {
  if (driver.device().chip.has_records()) driver.write_record(driver.first_record(qpn) + 1, 0);
}

Errno ReceiveQueue::add(const ReceiveRequest& request) {
  if (outstanding() >= shape_.depth) return Errno::enomem;
  if (request.scatter.size() > shape_.max_chunks) return Errno::einval;
  const bool has_records = driver_.device().chip.has_records();
  if (unrung_ == ReceiveDoorbell::max_count) ring();
  driver_.platform().spend(driver_.costs().post_receive);

  std::array<std::byte, max_wqe_size + wqe_unit> wqe;
  std::size_t size = next_segment_size;
  std::fill_n(wqe.begin(), size, std::byte{0});
  const auto add_segment = [&](const DataSegment& segment) {
    encode_into(Bytes(wqe).subspan(size), segment);
    size += DataSegment::size;
  };
  for (const Chunk& chunk : request.scatter) add_segment({chunk.iova, chunk.length, chunk.key});
  if (has_records && size < std::size_t{1} << shape_.log_stride) add_segment({.lkey = end_of_list_key});

  const WqeLink link{.address = shape_.address_of(head_),
                     .opcode = receive_linked,
                     .has_doorbell = true,
                     .units = static_cast<std::uint8_t>(size / wqe_unit)};
  if (unrung_ == 0) doorbell_ = {qpn_, link.address, link.units};
  ids_[shape_.slot_of(head_)] = request.id;
  if (has_records) {
    // These chips step through the ring by its stride, and read no links.
    driver_.platform().store(ring_ + link.address, ConstBytes(wqe).first(size));
    ++head_;
    ++unrung_;
  } else {
    store(ConstBytes(wqe).first(size), link);
  }
  return Errno::ok;
}

void ReceiveQueue::ring() {
  if (unrung_ == 0) return;
  doorbell_.count = static_cast<std::uint8_t>(std::exchange(unrung_, 0));
  if (driver_.device().chip.has_records()) {
    driver_.write_record(driver_.first_record(qpn_) + 1, head_ & 0xFFFF);
  } else {
    driver_.ring_doorbell(doorbell_);
  }
}

Completion ReceiveQueue::complete(const Cqe& cqe) {
  return receive_completion(driver_, ids_[shape_.slot_of(retire_through(cqe))], cqe);
}

Completion receive_completion(Driver& driver, std::uint64_t id, const Cqe& cqe) {
  Completion completion{.id = id, .status = cqe.syndrome()};
  if (cqe.failed()) return completion;
  completion.opcode = as_posted_by_peer(static_cast<ReceiveOpcode>(cqe.opcode & 0x1F));
  completion.byte_count = cqe.byte_count;
  completion.immediate = cqe.immediate;
  completion.source = cqe.source;
  completion.source_lid = cqe.source_lid;
  completion.service_level = cqe.service_level;
  completion.has_global_header = cqe.has_global_header;
  if (completion.opcode == WqeOpcode::send_invalidate) {
    GrantLedger& grants = driver.mpt().grants();
    grants.revoke(grants.mark({cqe.immediate}));
  }
  return completion;
}

}  // namespace hcasim
