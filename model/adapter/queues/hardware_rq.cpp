#include "model/adapter/queues/hardware_rq.hpp"

#include <fmt/core.h>

namespace hcasim {

HardwareRq::HardwareRq(const QpServices& services, const QpContext& context)
    : params_(services.params),
      context_(context),
      completions_(services.completions),
      probe_(services.probe),
      track_(probe_.track(fmt::format("receive queue {}", raw(context.local_qpn)))) {}

void HardwareRq::ring(const ReceiveDoorbell& doorbell) {
  if (!ring_ || ring_->is_shared()) return;
  ring_->ring(doorbell);
  if (context_.state == QpState::error) flush();
}

ReceiveRing::Fetch HardwareRq::claim(Time& time) {
  if (holding_) return ReceiveRing::Fetch::ready;
  const Time begin = time;
  const ReceiveRing::Fetch fetch = ring_->fetch(wqe_, time);
  if (fetch != ReceiveRing::Fetch::empty) claimed_.push(wqe_.address);
  holding_ = fetch == ReceiveRing::Fetch::ready;
  if (holding_) probe_.span(track_, "WQE fetch", begin, time);
  return fetch;
}

void HardwareRq::complete(Cqe entry, bool solicited, Time ready) {
  if (claimed_.empty()) return;
  entry.qpn = context_.local_qpn;
  entry.wqe_address = claimed_.front();
  claimed_.pop();
  completions_.post(context_.receive_cq, entry, solicited, ready);
}

void HardwareRq::fail(Syndrome syndrome) { complete(Cqe::error({}, 0, false, syndrome), false, sim_now()); }

void HardwareRq::flush() {
  Time time = sim_now();
  do {
    holding_ = false;
    while (!claimed_.empty()) fail(Syndrome::flushed);
  } while (!ring_->is_shared() && claim(time) != ReceiveRing::Fetch::empty);
  if (params_.card.traits.has_records() && !ring_->is_shared() && !record_poll_)
    record_poll_.emplace(params_.failed_qp_poll, [this] { flush(); });
}

void HardwareRq::reset() {
  record_poll_.reset();
  ring_.reset();
  claimed_.clear();
  holding_ = false;
}

}  // namespace hcasim
