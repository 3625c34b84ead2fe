#include "host_driver/verbs/cq.hpp"

#include "firmware_cmds/abi/contexts.hpp"
#include "host_driver/core/event_queues.hpp"
#include "host_driver/verbs/qp.hpp"
#include "host_driver/verbs/srq.hpp"

namespace hcasim {

Result<EntryRing> Cq::create_ring(Driver& driver, std::uint32_t entries) {
  if (entries == 0 || entries >= 1U << driver.device().limits.log_max_cq_depth) return Errno::einval;
  return EntryRing::create(driver, std::bit_ceil(entries + 1));
}

Result<std::unique_ptr<Cq>> Cq::create(Driver& driver, std::uint32_t entries, bool from_user_space) {
  if (from_user_space) driver.charge_system_call();
  const Device& device = driver.device();
  Result<EntryRing> ring = create_ring(driver, entries);
  if (!ring) return ring.error();
  std::unique_ptr<Cq> cq(new Cq(driver, *std::move(ring), from_user_space));
  const auto number = driver.cqs().add(cq.get());
  if (!number) return Errno::enomem;
  cq->number_ = *number;

  CqContext context{.log_size = cq->ring_->log_entries(),
                    .uar = device.uar(),
                    .error_eq = driver.event_queues().asynchronous_eq(),
                    .completion_eq = driver.event_queues().completion_eq(),
                    .pd = driver.own_pd(),
                    .lkey = cq->ring_->ring().lkey(),
                    .cqn = *number};
  if (device.chip.has_records()) {
    context.consumer_record = driver.first_record(*number);
    context.arm_record = context.consumer_record + 1;
    driver.write_record(context.consumer_record, 0);
  }
  if (const Errno error = driver.commands().run({Opcode::SW2HW_CQ, raw(*number)}, encode(context)).error();
      error != Errno::ok) {
    driver.cqs().remove(*number);
    return error;
  }
  cq->installed_ = true;
  return cq;
}

Cq::~Cq() {
  if (!installed_) return;
  if (from_user_space_) driver_.charge_system_call();
  Encoded<CqContext> context{};
  driver_.commands().run({Opcode::HW2SW_CQ, raw(number_)}, {}, context);
  driver_.cqs().remove(number_);
}

Errno Cq::resize(std::uint32_t entries) {
  constexpr std::uint8_t new_ring = 1;
  if (from_user_space_) driver_.charge_system_call();
  Result<EntryRing> ring = create_ring(driver_, entries);
  if (!ring) return ring.error();
  const CqContext context{.log_size = ring->log_entries(), .lkey = ring->ring().lkey()};
  const Errno error =
      driver_.commands().run({Opcode::RESIZE_CQ, raw(number_), new_ring}, encode(context)).error();
  if (error != Errno::ok) return error;

  set_all_aside();
  // A card without doorbell records counts modulo the size of the ring that it has left.
  if (!driver_.device().chip.has_records()) reported_ &= ring_->entries() - 1;
  ring->continue_from(reported_);
  ring_ = std::make_unique<EntryRing>(*std::move(ring));
  return Errno::ok;
}

void Cq::set_all_aside() {
  while (const auto cqe = ring_->take<Cqe>()) set_aside_.push_back(*cqe);
  report_consumed();
}

std::optional<Cqe> Cq::next_entry() {
  if (set_aside_.empty()) return ring_->take<Cqe>();
  const Cqe cqe = set_aside_.front();
  set_aside_.pop_front();
  return cqe;
}

std::size_t Cq::poll(std::span<Completion> completions) {
  std::size_t count = 0;
  while (count < completions.size()) {
    const auto cqe = next_entry();
    if (!cqe) break;
    driver_.platform().spend(driver_.costs().poll);
    Qp* qp = driver_.qps().find(cqe->qpn);
    if (qp == nullptr) continue;
    completions[count++] = qp->complete(*cqe);
    if (cqe->opcode != Cqe::send_error) continue;
    if (const std::optional<Cqe> next = qp->send_queue().implied_flush()) set_aside_.push_front(*next);
  }
  report_consumed();
  return count;
}

void Cq::report_consumed() {
  const std::uint32_t count = ring_->consumed() - std::exchange(reported_, ring_->consumed());
  if (count == 0) return;
  if (driver_.device().chip.has_records()) {
    driver_.write_record(driver_.first_record(number_), reported_);
  } else {
    driver_.ring_doorbell(TavorCqDoorbell{TavorCqDoorbell::Action::consume, number_, count - 1});
  }
}

void Cq::arm(bool solicited_only) {
  if (driver_.device().chip.has_records()) {
    using Action = MemfreeCqDoorbell::Action;
    driver_.write_record(driver_.first_record(number_) + 1, reported_);
    driver_.ring_doorbell(MemfreeCqDoorbell{solicited_only ? Action::arm_solicited : Action::arm, number_,
                                            arm_sequence_, reported_});
  } else {
    using Action = TavorCqDoorbell::Action;
    driver_.ring_doorbell(
        TavorCqDoorbell{solicited_only ? Action::arm_solicited : Action::arm, number_, ~std::uint32_t{0}});
  }
}

void Cq::notify(EventType event) {
  if (event == EventType::completion) ++arm_sequence_;
  if (handler_) handler_(event);
}

void Cq::purge(Qpn qpn, Srq* srq) {
  set_all_aside();
  for (const Cqe& cqe : set_aside_) {
    if (srq != nullptr && cqe.qpn == qpn && !cqe.is_send) srq->discard(cqe);
  }
  std::erase_if(set_aside_, [&](const Cqe& cqe) { return cqe.qpn == qpn; });
}

}  // namespace hcasim
