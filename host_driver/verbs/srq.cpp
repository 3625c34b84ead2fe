#include "host_driver/verbs/srq.hpp"

#include "firmware_cmds/abi/contexts.hpp"
#include "host_driver/verbs/work_queues.hpp"

namespace hcasim {
namespace {

std::uint32_t srq_stride_for(std::uint32_t max_scatter) {
  return static_cast<std::uint32_t>(
      std::bit_ceil(std::max(next_segment_size + max_scatter * DataSegment::size, min_wqe_stride)));
}

}  // namespace

Srq::Srq(ProtectionDomain& pd, Ring ring, std::uint32_t slots, std::uint32_t max_scatter)
    : pd_(pd.join()),
      driver_(pd.driver()),
      ring_(std::move(ring)),
      max_scatter_(max_scatter),
      stride_(srq_stride_for(max_scatter)),
      slots_(slots) {
  for (std::uint32_t slot = 1; slot < slots; ++slot) append_free(slot);
}

Result<std::unique_ptr<Srq>> Srq::create(ProtectionDomain& pd, std::uint32_t depth,
                                         std::uint32_t max_scatter) {
  pd.enter_kernel();
  Driver& driver = pd.driver();
  if (depth == 0 || depth > max_depth ||
      max_scatter > std::min<std::uint32_t>(most_scatter, driver.device().limits.max_sge))
    return Errno::einval;
  const std::uint32_t stride = srq_stride_for(max_scatter);
  const std::uint32_t slots = depth + 1;  // One always stays on the free list.
  Result<Ring> ring = Ring::create(driver, pd.number(), std::uint64_t{slots} * stride, Access::local_read);
  if (!ring) return ring.error();
  std::unique_ptr<Srq> srq(new Srq(pd, *std::move(ring), slots, max_scatter));
  const auto number = driver.srqs().add(srq.get());
  if (!number) return Errno::enomem;
  srq->number_ = *number;

  const Device& device = driver.device();
  const SrqContext context{.pd = pd.number(),
                           .lkey = srq->ring_.lkey(),
                           .uar = device.uar(),
                           .units = static_cast<std::uint8_t>(stride / wqe_unit),
                           .log_size = static_cast<std::uint8_t>(order_for(slots)),
                           .stride_code = static_cast<std::uint8_t>(order_for(stride / wqe_unit)),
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
  driver_.platform().store(ring_.extent().address + std::uint64_t{last_free_} * stride_,
                           encode(WqeLink{.address = slot * stride_}));
  last_free_ = slot;
}

Errno Srq::add(const ReceiveRequest& request) {
  if (request.scatter.size() > max_scatter_) return Errno::einval;
  if (first_free_ == last_free_) return Errno::enomem;
  driver_.platform().spend(driver_.costs().post_receive);
  const std::uint32_t slot = std::exchange(first_free_, slots_[first_free_].next_free);
  slots_[slot].id = request.id;

  const BusAddress wqe = ring_.extent().address + std::uint64_t{slot} * stride_;
  std::size_t size = next_segment_size;
  for (const Chunk& chunk : request.scatter) {
    driver_.platform().store(wqe + size, encode(DataSegment{chunk.iova, chunk.length, chunk.key}));
    size += DataSegment::size;
  }
  if (size < stride_) driver_.platform().store(wqe + size, encode(DataSegment{.lkey = end_of_list_key}));
  return Errno::ok;
}

PostResult Srq::post_receive(std::span<const ReceiveRequest> requests) {
  PostResult result;
  while (result.posted < requests.size() && result.error == Errno::ok) {
    const std::uint32_t first_address = first_free_ * stride_;
    std::uint32_t count = 0;
    for (; result.posted < requests.size() && count < ReceiveDoorbell::max_count; ++count, ++result.posted) {
      result.error = add(requests[result.posted]);
      if (result.error != Errno::ok) break;
    }
    posted_ += count;
    if (driver_.device().chip.has_records()) {
      driver_.write_record(driver_.record_of(number_), posted_);
    } else if (count != 0) {
      driver_.ring_doorbell(ReceiveDoorbell{
          .qpn = Qpn{raw(number_)}, .address = first_address, .count = static_cast<std::uint8_t>(count)});
    }
  }
  return result;
}

Errno Srq::post_receive(std::uint64_t id, const Chunk& buffer) {
  const ReceiveRequest request{id, {&buffer, 1}};
  return post_receive({&request, 1}).error;
}

Errno Srq::arm(std::uint32_t limit) {
  pd_->enter_kernel();
  if (limit >= slots_.size()) return Errno::einval;
  return driver_.commands()
      .run({.opcode = Opcode::ARM_SRQ, .in_modifier = raw(number_), .in_param = limit})
      .error();
}

Result<SrqContext> Srq::query() {
  pd_->enter_kernel();
  Encoded<SrqContext> context{};
  const Errno error = driver_.commands().run({Opcode::QUERY_SRQ, raw(number_)}, {}, context).error();
  if (error != Errno::ok) return error;
  return decode<SrqContext>(context, driver_.device().chip);
}

Completion Srq::complete(const Cqe& cqe) {
  const std::uint32_t slot = cqe.wqe_address / stride_;
  append_free(slot);
  return receive_completion(driver_, slots_[slot].id, cqe);
}

void Srq::discard(const Cqe& cqe) { append_free(cqe.wqe_address / stride_); }

}  // namespace hcasim
