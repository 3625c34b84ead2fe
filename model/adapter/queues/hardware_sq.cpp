#include "model/adapter/queues/hardware_sq.hpp"

#include <fmt/core.h>

#include "model/adapter/transport/sender.hpp"

namespace hcasim {

HardwareSq::HardwareSq(const QpServices& services, HardwareQp& qp)
    : params_(services.params),
      tables_(services.tables),
      host_(services.host),
      completions_(services.completions),
      key_unit_(services.key_unit),
      sender_(services.sender),
      probe_(services.probe),
      qp_(qp),
      track_(probe_.track(fmt::format("send queue {}", raw(qp.context.local_qpn)))),
      timer_(services.posted, [this] { step(); }) {}

void HardwareSq::ring(const SendDoorbell& doorbell, ConstBytes wqe) {
  const QpContext& context = qp_.context;
  if (context.state < QpState::rts) return;
  Batch batch{{doorbell.address, doorbell.opcode, true, doorbell.fence, doorbell.units},
              1U << params_.card.limits.log_max_queue_depth,
              false,
              sim_now()};
  if (params_.card.traits.has_records()) {
    const std::uint32_t slot = doorbell.posted_before & ((1U << context.log_send_depth) - 1);
    batch.first.address = context.send_ring_offset + (slot << (context.send_stride_code + 4));
    batch.remaining = doorbell.count == 0 ? SendDoorbell::max_count + 1 : doorbell.count;
  }
  batches_.push(batch);
  // With no room for it, or with earlier WQEs still to fetch, a WQE that was written is fetched all the same.
  if (!wqe.empty() && batches_.size() == 1 && waiting() <= params_.engines.wqe_prefetch)
    fetch(sim_now(), wqe);
  if (context.state == QpState::error || context.state == QpState::send_error) {
    flush();
  } else {
    step();
  }
}

bool HardwareSq::fetch(Time ready, ConstBytes written) {
  if (batches_.empty()) return false;
  Batch& batch = batches_.front();
  FetchedWqe& wqe = wqes_.push();
  wqe.self = batch.first;
  wqe.follows_doorbell = !batch.started;
  wqe.done = Time::never();
  wqe.rung = batch.rung;
  wqe.requested = wqe.fetched = ready;

  std::array<std::byte, max_wqe_size> buffer;
  const Bytes fetched = Bytes(buffer).first(wqe.self.units * wqe_unit);
  const bool was_written = written.size() == fetched.size();
  const ConstBytes bytes = was_written ? written : fetched;
  const bool readable = !bytes.empty() && (was_written || host_.read_ring(qp_.ring(), {wqe.self.address},
                                                                          fetched, wqe.fetched));
  if (!readable) wqe.control = {};
  wqe.syndrome = readable ? wqe.parse(bytes, params_.card, qp_.context.kind()) : Syndrome::local_qp_operation;
  if (is_datagram(qp_.context.kind()) && wqe.syndrome == Syndrome::none && wqe.uses_link())
    wqe.syndrome = check_datagram(wqe);
  wqe.control.signalled |= qp_.context.signal_every_send;
  signalled_ += wqe.control.signalled ? 1 : 0;
  wqe.sequence = next_sequence_;
  if (wqe.uses_link()) next_sequence_ += packets_of(wqe.length, qp_.mtu());
  probe_.count(Counter::wqes);

  // A chip with doorbell records is told how many WQEs there are. Any other follows the chain up to the WQE
  // of the next doorbell.
  const bool chained =
      readable && wqe.next.units != 0 && (params_.card.traits.has_records() || !wqe.next.has_doorbell);
  batch = {wqe.next, batch.remaining - 1, true, batch.rung};
  if (!chained || batch.remaining == 0) batches_.pop();
  return true;
}

/// Also fetches the address vector, if the WQE does not hold it.
[[gnu::noinline]] Syndrome HardwareSq::check_datagram(FetchedWqe& wqe) {
  if (wqe.length > qp_.mtu()) return Syndrome::local_length;
  if (qp_.context.kind() == Transport::raw) return Syndrome::none;
  DatagramSegment& datagram = wqe.datagram;
  if (!params_.card.traits.has_records()) {
    Encoded<AddressVector> bytes;
    const RingRegion region{datagram.vector_lkey, qp_.context.pd};
    const bool in_ddr = tables_.is_in_ddr({datagram.vector_address.value});
    const bool readable = in_ddr
                              ? host_.may_read(region, datagram.vector_address, bytes.size(), wqe.fetched) &&
                                    tables_.read({datagram.vector_address.value}, bytes, wqe.fetched)
                              : host_.read_ring(region, datagram.vector_address, bytes, wqe.fetched);
    if (!readable) return Syndrome::local_protection;
    datagram.vector = decode<AddressVector>(bytes);
  }
  const bool is_ours = datagram.vector.pd == qp_.context.pd && datagram.vector.port == qp_.port().number();
  return is_ours ? Syndrome::none : Syndrome::local_qp_operation;
}

void HardwareSq::drain(bool announce) {
  announces_drained_ = announce;
  step();
}

/// A queue that is draining finishes what it has begun.
inline bool HardwareSq::may_start() const {
  if (stopped_ || wants_engine_) return false;
  const QpState state = qp_.context.state;
  return state == QpState::rts ||
         (state == QpState::draining && (offset_ != 0 || key_step_ != KeyStep::none));
}

void HardwareSq::step() {
  do {
    retire();
  } while (may_start() && start_next());
  if (qp_.context.state == QpState::draining && started_ == 0 && !wants_engine_ && !stopped_ &&
      !may_start()) {
    qp_.context.state = QpState::drained;
    if (announces_drained_) qp_.tell_host(EventType::send_queue_drained);
  }
  while (!batches_.empty() && waiting() < params_.engines.wqe_prefetch) fetch(sim_now());

  watch_completions();
}

// An ACK needs no event of its own unless something waits for it.
void HardwareSq::watch_completions() {
  const bool awaited =
      signalled_ != 0 || stopped_ || fenced_since_ != Time::never() || qp_.context.state == QpState::draining;
  if (awaited && !wqes_.empty()) timer_.run_at(wqes_.front().done);
}

void HardwareSq::retire() {
  while (!wqes_.empty() && wqes_.front().done <= sim_now()) {
    const FetchedWqe& wqe = wqes_.front();
    if (wqe.syndrome != Syndrome::none) {
      if (qp_.is_reliable()) return qp_.enter_error();
      qp_.context.state = QpState::send_error;
      return flush();
    }
    if (wqe.control.signalled) complete(wqe);
    wqes_.pop();
    if (started_ > 0) --started_;
  }
}

void HardwareSq::complete(const FetchedWqe& wqe) {
  --signalled_;
  if (AdapterListener* listener = probe_.adapter_listener())
    listener->on_work_done(static_cast<std::uint8_t>(wqe.self.opcode), wqe.rung, sim_now());
  const Cqe entry{qp_.context.local_qpn,
                  0,
                  wqe.length,
                  wqe.self.address,
                  static_cast<std::uint8_t>(wqe.self.opcode),
                  true};
  completions_.post(qp_.context.send_cq, entry, false, sim_now());
}

ImplicitFence HardwareSq::implicit_fence(const FetchedWqe& wqe) const {
  if (wqe.self.opcode == WqeOpcode::bind) return params_.keys.bind_fence;
  if (wqe.self.opcode == WqeOpcode::local_invalidate) return params_.keys.invalidate_fence;
  return wqe.control.strong_order ? ImplicitFence::reads : ImplicitFence::none;
}

inline bool HardwareSq::is_fenced(const FetchedWqe& wqe) {
  const ImplicitFence implicit = implicit_fence(wqe);
  const bool after_reads = wqe.self.fence || implicit != ImplicitFence::none;
  const bool fenced =
      (after_reads && reads_in_flight_ != 0) || (implicit == ImplicitFence::all && started_ != 0);
  if (fenced && fenced_since_ == Time::never()) {
    fenced_since_ = std::max(sim_now(), resume_at_);
    probe_.count(Counter::fence_stalls);
  } else if (!fenced && fenced_since_ != Time::never()) {
    const Time since = std::min(std::exchange(fenced_since_, Time::never()), sim_now());
    probe_.span(track_, "fence stall", since, sim_now());
    held_ += sim_now() - since;
  }
  return fenced;
}

/// Returns whether the WQE after this one may be looked at straight away.
[[gnu::always_inline]] inline bool HardwareSq::start_next() {
  if (started_ == wqes_.size() && !fetch(sim_now())) return false;
  FetchedWqe& wqe = wqes_[started_];
  // One key change that follows another is booked at once, which saves an event.
  const bool books_ahead = key_step_ == KeyStep::none && wqe.changes_a_key() &&
                           wqe.syndrome == Syndrome::none && wqe.done == Time::never();
  if (resume_at_ > sim_now() && !books_ahead) {
    timer_.run_at(resume_at_);
    return false;
  }
  if (wqe.syndrome != Syndrome::none) {
    fail_current(wqe.syndrome, wqe.fetched);
    return true;
  }
  if (wqe.done != Time::never()) {  // Carried out before a retry went back past it.
    ++started_;
    return true;
  }
  if (key_step_ == KeyStep::none && is_fenced(wqe)) return false;
  if (wqe.changes_a_key()) return change_key(wqe);
  if (!wqe.uses_link()) {
    wqe.done = std::max(wqe.fetched, sim_now());
    return true;
  }
  if (wqe.is_read() && reads_in_flight_ >= qp_.max_requester_reads()) return false;
  wants_engine_ = true;
  sender_.request(qp_, Sender::Role::requester);
  return false;
}

// Execute, drain DMA to a packet boundary, clean the caches, and wait out the flush. Nothing behind it
// starts.
[[gnu::always_inline]] inline bool HardwareSq::change_key(FetchedWqe& wqe) {
  const Time now = sim_now();
  const auto must_wait = [&] {
    if (resume_at_ > now) timer_.run_at(resume_at_);
    return resume_at_ > now;
  };
  if (key_step_ == KeyStep::none) {
    key_step_ = KeyStep::executing;
    key_step_began_ = std::max(now, resume_at_);
    resume_at_ = key_unit_.book(wqe, key_step_began_);
    if (must_wait()) return false;
  }
  if (key_step_ == KeyStep::executing) {
    const Time began = std::exchange(key_step_began_, now);
    held_ += now - began;
    if (probe_.recording()) probe_.span(track_, KeyUnit::name_of(wqe), began, now);
    key_step_ = KeyStep::draining;
    resume_at_ = key_unit_.drained_at(qp_.context, wqe);
    if (must_wait()) return false;
  }
  if (key_step_ == KeyStep::draining) {
    key_step_ = KeyStep::flushing;
    resume_at_ = key_unit_.carry_out(qp_.context, wqe);
    held_ += resume_at_ - key_step_began_;
    held_until_ = resume_at_;
    probe_.span(track_, "DMA flush", key_step_began_, resume_at_);
  }
  // The tables have changed, so all that is left is to wait: the next WQE is fetched meanwhile.
  if (qp_.awaits_answers()) {
    key_step_ = KeyStep::none;
    wqe.done = resume_at_;
    stopped_ = wqe.syndrome != Syndrome::none;
    ++started_;
  }
  return true;
}

FetchedWqe* HardwareSq::sending() { return wants_engine_ ? &wqes_[started_] : nullptr; }

void HardwareSq::burst_sent(std::uint32_t bytes, Time left) {
  FetchedWqe& wqe = wqes_[started_];
  offset_ += bytes;
  wants_engine_ = false;
  if (wqe.is_read() || offset_ == wqe.length) {
    probe_.span(track_, "WQE", std::max(wqe.requested, engine_left_), left, IoId::none, wqe.length);
    engine_left_ = left;
    if (!qp_.is_reliable()) wqe.done = left;
    reads_in_flight_ += wqe.is_read() ? 1 : 0;
    offset_ = 0;
    ++started_;
  }
  step();
}

void HardwareSq::fail_current(Syndrome syndrome, Time at) {
  wqes_[started_].syndrome = syndrome;
  wqes_[started_].done = std::max(at, sim_now());
  wants_engine_ = false;
  stopped_ = true;
  timer_.run_at(sim_now());
}

void HardwareSq::retry_current_at(Time time) {
  wants_engine_ = false;
  resume_at_ = time;
  timer_.run_at(time);
}

void HardwareSq::flush() {
  bool blamed = false;
  for (; !wqes_.empty() || fetch(sim_now()); wqes_.pop()) {
    const FetchedWqe& wqe = wqes_.front();
    const bool finished = wqe.done <= sim_now() && !blamed;
    if (finished && wqe.syndrome == Syndrome::none) {
      if (wqe.control.signalled) complete(wqe);
      continue;
    }
    // Without doorbell records one CQE stands for the rest of its doorbell's chain, which software walks.
    const bool implied =
        std::exchange(blamed, true) && !wqe.follows_doorbell && !params_.card.traits.has_records();
    if (implied) continue;
    const Cqe entry = Cqe::error(qp_.context.local_qpn, wqe.self.address, true,
                                 finished ? wqe.syndrome : Syndrome::flushed);
    completions_.post(qp_.context.send_cq, entry, false, sim_now());
  }
  reset();
}

void HardwareSq::reset() {
  batches_.clear();
  wqes_.clear();
  started_ = 0;
  offset_ = reads_in_flight_ = signalled_ = 0;
  rnr_tries_ = timeouts_ = 0;
  wants_engine_ = stopped_ = false;
  resume_at_ = timeout_ends_ = {};
  fenced_since_ = Time::never();
  key_step_ = KeyStep::none;
}

}  // namespace hcasim
