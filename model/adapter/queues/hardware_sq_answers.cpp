// What a send queue does with the ACKs, NAKs and read responses that come for it.

#include "model/adapter/queues/hardware_qp.hpp"

namespace hcasim {

std::size_t HardwareSq::position_of(std::uint32_t sequence) const {
  std::size_t position = 0;
  while (position < wqes_.size() && (wqes_[position].sequence != sequence || !wqes_[position].uses_link()))
    ++position;
  return position;
}

void HardwareSq::acknowledge(std::uint32_t sequence, Time arrival) {
  for (std::size_t i = 0; i < started_ && static_cast<std::int32_t>(wqes_[i].sequence - sequence) <= 0; ++i) {
    FetchedWqe& wqe = wqes_[i];
    if (wqe.done != Time::never() || wqe.is_read()) continue;
    wqe.done = arrival;
    rnr_tries_ = timeouts_ = 0;
  }
  watch_completions();
}

FetchedWqe* HardwareSq::awaited_read(std::uint32_t sequence) {
  const std::size_t position = position_of(sequence);
  const bool awaited =
      position < started_ && wqes_[position].is_read() && wqes_[position].done == Time::never();
  return awaited ? &wqes_[position] : nullptr;
}

void HardwareSq::read_answered(std::uint32_t sequence) {
  FetchedWqe* read = awaited_read(sequence);
  if (read == nullptr) return;
  Time done = sim_now();
  if (read->control.invalidates_sink && params_.card.limits.iwarp && !read->segments.empty()) {
    const bool invalidated = key_unit_.invalidate_for_peer(qp_.context.pd, read->segments.front().lkey, done);
    if (!invalidated) return fail(sequence, Syndrome::local_access, done);
    read = awaited_read(sequence);  // The flush may have failed other work of this queue.
    if (read == nullptr) return;
  }
  read->done = done;
  --reads_in_flight_;
  timeouts_ = 0;
  step();
}

void HardwareSq::fail(std::uint32_t sequence, Syndrome syndrome, Time at) {
  const std::size_t position = position_of(sequence);
  if (position == wqes_.size() || wqes_[position].done != Time::never()) return;
  wqes_[position].syndrome = syndrome;
  wqes_[position].done = at;
  wants_engine_ = false;
  stopped_ = true;
  step();
}

void HardwareSq::not_ready(std::uint32_t sequence, std::uint8_t rnr_timer) {
  const std::size_t position = position_of(sequence);
  if (position == wqes_.size() || position > started_) return;
  const std::uint8_t allowed = qp_.context.rnr_retries;
  if (allowed != rnr_retry_forever && rnr_tries_++ >= allowed) {
    fail(sequence, Syndrome::rnr_retries_exhausted, sim_now());
    return;
  }
  probe_.count(Counter::rnr_retries);
  probe_.span(track_, "receiver not ready", sim_now(), sim_now() + rnr_delay(rnr_timer));
  timeouts_ = 0;
  go_back(position, sim_now() + rnr_delay(rnr_timer));
}

void HardwareSq::unanswered(std::uint32_t sequence) {
  const QpContext& context = qp_.context;
  const std::size_t position = position_of(sequence);
  // Each burst that was on its way is unanswered, and all of them are one timeout.
  if (context.ack_timeout == 0 || position == wqes_.size() || position > started_ ||
      sim_now() < timeout_ends_ || wqes_[position].done != Time::never())
    return;
  timeout_ends_ = sim_now() + Time::from_ns(4096LL << context.ack_timeout);
  if (timeouts_++ >= context.retries) return fail(sequence, Syndrome::retries_exhausted, timeout_ends_);
  probe_.span(track_, "timeout", sim_now(), timeout_ends_);
  go_back(position, timeout_ends_);
}

// The responder drops all that follows the WQE at `position`, so that is sent again too.
void HardwareSq::go_back(std::size_t position, Time resume) {
  for (; started_ > position; --started_) {
    const FetchedWqe& undone = wqes_[started_ - 1];
    if (undone.is_read() && undone.done == Time::never()) --reads_in_flight_;
  }
  offset_ = 0;
  stopped_ = false;
  key_step_ = KeyStep::none;
  retry_current_at(std::max(resume_at_, resume));
}

}  // namespace hcasim
