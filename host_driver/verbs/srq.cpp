#include "host_driver/verbs/srq.hpp"

#include "firmware_cmds/abi/contexts.hpp"
#include "host_driver/verbs/work_queues.hpp"

namespace hcasim {
namespace {

constexpr std::uint32_t srq_stride = min_wqe_stride;

}  // namespace

Srq::Srq(ProtectionDomain& pd, Ring ring, std::uint32_t slots)
    : pd_(pd.join()), driver_(pd.driver()), ring_(std::move(ring)), slots_(slots) {
  for (std::uint32_t slot = 1; slot < slots; ++slot) append_free(slot);
}

Result<std::unique_ptr<Srq>> Srq::create(ProtectionDomain& pd, std::uint32_t depth) {
  pd.enter_kernel();
  Driver& driver = pd.driver();
  if (depth == 0 || depth > max_depth) return Errno::einval;
  const std::uint32_t slots = depth + 1;  // One always stays on the free list.
  Result<Ring> ring =
      Ring::create(driver, pd.number(), std::uint64_t{slots} * srq_stride, Access::local_read);
  if (!ring) return ring.error();
  std::unique_ptr<Srq> srq(new Srq(pd, *std::move(ring), slots));
  const auto number = driver.srqs().add(srq.get());
  if (!number) return Errno::enomem;
  srq->number_ = *number;

  const Device& device = driver.device();
  const SrqContext context{.pd = pd.number(),
                           .lkey = srq->ring_.lkey(),
                           .uar = device.uar(),
                           .units = srq_stride / wqe_unit,
                           .log_size = static_cast<std::uint8_t>(order_for(slots)),
                           .stride_code = static_cast<std::uint8_t>(order_for(srq_stride / wqe_unit)),
                           .record = driver.record_of(*number)};
  if (device.chip.has_records()) driver.write_record(context.record, 0);
  const Errno error =
      driver.commands().run({Opcode::SW2HW_SRQ, raw(*number)}, encode(context, device.chip)).error();
  if (error != Errno::ok) {
    driver.srqs().remove(*number);
    return error;
  }
  srq->installed_ = true;
  return srq;
}

Srq::~Srq() {
  if (!installed_) return;
  pd_->enter_kernel();
  driver_.commands().run({Opcode::HW2SW_SRQ, raw(number_)});
  driver_.srqs().remove(number_);
}

void Srq::append_free(std::uint32_t slot) {
  slots_[last_free_].next_free = slot;
  driver_.platform().store(ring_.extent().address + std::uint64_t{last_free_} * srq_stride,
                           encode(WqeLink{.address = slot * srq_stride}));
  last_free_ = slot;
}

Errno Srq::post_receive(std::uint64_t id, const Chunk& buffer) {
  if (first_free_ == last_free_) return Errno::enomem;
  driver_.platform().spend(driver_.costs().post_receive);
  const std::uint32_t slot = std::exchange(first_free_, slots_[first_free_].next_free);
  slots_[slot].id = id;

  std::array<std::byte, 2 * DataSegment::size> segments;
  encode_into(segments, DataSegment{buffer.iova, buffer.length, buffer.key});
  encode_into(Bytes(segments).subspan(DataSegment::size), DataSegment{.lkey = end_of_list_key});
  const std::uint32_t address = slot * srq_stride;
  driver_.platform().store(ring_.extent().address + address + next_segment_size, segments);
  if (driver_.device().chip.has_records()) {
    driver_.write_record(driver_.record_of(number_), ++posted_);
  } else {
    driver_.ring_doorbell(ReceiveDoorbell{.qpn = Qpn{raw(number_)}, .address = address, .count = 1});
  }
  return Errno::ok;
}

Completion Srq::complete(const Cqe& cqe) {
  const std::uint32_t slot = cqe.wqe_address / srq_stride;
  append_free(slot);
  return receive_completion(driver_, slots_[slot].id, cqe);
}

void Srq::discard(const Cqe& cqe) { append_free(cqe.wqe_address / srq_stride); }

}  // namespace hcasim
