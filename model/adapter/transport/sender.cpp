#include "model/adapter/transport/sender.hpp"

#include <algorithm>
#include <utility>

namespace hcasim {

Sender::Sender(const AdapterParams& params, PostedWrites& posted, UnitPool& shared_engines,
               ContextCache& contexts, HostAccess& host, DmaPort& dma, EventUnit& events, Probe& probe)
    : params_(params),
      shared_engines_(shared_engines),
      contexts_(contexts),
      host_(host),
      dma_(dma),
      events_(events),
      probe_(probe),
      track_(probe.track("DMA out")),
      timer_(posted, [this] { run(); }) {}

Time Sender::Turn::available() const {
  if (role == Role::responder) return qp->responses.empty() ? Time{} : qp->responses.front().available;
  const FetchedWqe* wqe = qp->send_queue.sending();
  return wqe != nullptr ? wqe->fetched : Time{};
}

bool Sender::Turn::has_several_packets() const {
  if (role == Role::responder)
    return !qp->responses.empty() && qp->responses.front().source.length > qp->mtu();
  const FetchedWqe* wqe = qp->send_queue.sending();
  return wqe != nullptr && !wqe->is_read() && wqe->length > qp->mtu();
}

void Sender::request(HardwareQp& qp, Role role) {
  if (std::exchange(qp.queued[static_cast<std::size_t>(role)], true)) return;
  const Turn turn{
      .qp = &qp, .role = role, .follows_a_turn = running_, .within_quantum = within_quantum_ == &qp};
  if (shared_engines_.empty()) {
    line_up(turn);
  } else {
    defer(turn, turn.available());
  }
  if (!running_) run();
}

// Within its quantum a QP lets only its own other role pass, and one packet from a QP that was idle.
void Sender::line_up(const Turn& turn) {
  const auto must_wait = [&](const Turn& other) {
    return other.qp != turn.qp && (other.follows_a_turn || other.has_several_packets());
  };
  if (turn.within_quantum) {
    turns_.insert(std::find_if(turns_.begin(), turns_.end(), must_wait), turn);
  } else {
    turns_.push_back(turn);
  }
}

void Sender::defer(Turn turn, Time until) {
  turn.not_before = until;
  const auto is_later = [](Time time, const Turn& other) { return time < other.not_before; };
  deferred_.insert(std::upper_bound(deferred_.begin(), deferred_.end(), until, is_later), turn);
}

void Sender::resume_due_turns() {
  while (!deferred_.empty() && deferred_.front().not_before <= sim_now()) {
    const Turn turn = deferred_.front();
    deferred_.pop_front();
    if (shared_engines_.empty() || turn.prepared != nullptr) {
      line_up(turn);
    } else {
      prepare_ahead(turn);
    }
  }
}

Sender::Outbound* Sender::take_spare() {
  if (spare_.empty()) return &bursts_.emplace_back();
  Outbound* burst = spare_.back();
  spare_.pop_back();
  return burst;
}

void Sender::prepare_ahead(Turn turn) {
  if (!prepare(turn, *current_)) return line_up(turn);
  turn.prepared = std::exchange(current_, take_spare());
  defer(turn, turn.prepared->found.done);
}

void Sender::run() {
  running_ = true;
  for (resume_due_turns(); !turns_.empty() && free_at_ <= sim_now(); resume_due_turns()) {
    const Turn turn = turns_.front();
    turns_.pop_front();
    take(turn);
    within_quantum_ = nullptr;
  }
  if (!turns_.empty()) timer_.run_at(free_at_);
  if (!deferred_.empty()) timer_.run_at(deferred_.front().not_before);
  running_ = false;
}

[[gnu::always_inline]] inline void Sender::take(const Turn& turn) {
  HardwareQp& qp = *turn.qp;
  qp.queued[static_cast<std::size_t>(turn.role)] = false;
  if (turn.prepared != nullptr) spare_.push_back(std::exchange(current_, turn.prepared));

  Outbound& burst = *current_;
  const bool has_burst = (turn.prepared != nullptr && is_still_wanted(turn, burst)) || prepare(turn, burst);
  if (has_burst && turn.role == Role::requester) {
    send_request(burst);
  } else if (has_burst) {
    send_response(burst);
  } else if (turn.role == Role::responder && !qp.responses.empty()) {
    qp.refuse(qp.responses.front().sequence, qp.responses.front().nak);
  }
}

void Sender::occupy_until(Time time) {
  const Time from = std::max(free_at_, sim_now());
  if (time > from) busy_ += time - from;
  free_at_ = std::max(from, time);
}

Time Sender::busy() const {
  if (!shared_engines_.empty()) return {};
  return std::max(busy_ - std::max(free_at_ - sim_now(), Time{}), Time{});
}

Time Sender::drained_at(const Flush& flush) const {
  Time drained = sim_now();
  for (std::size_t i = 0; i < in_flight_.size(); ++i) {
    const Outbound& burst = *in_flight_[i];
    if (burst.transfer.end > sim_now() && flush.drains(burst.transfer, burst.packet.source, host_)) {
      drained = std::max(drained, burst.transfer.next_boundary(sim_now()));
    }
  }
  return drained;
}

// The bursts in flight are on the link already, so a delay goes to the bursts behind them, and a fault cuts
// them short.
void Sender::recheck(const Flush& flush) {
  const Time now = sim_now();
  FlushDelay delay(flush, shared_engines_);
  for (std::size_t i = 0; i < in_flight_.size(); ++i) {
    Outbound& burst = *in_flight_[i];
    Transfer& transfer = burst.transfer;
    if (transfer.end <= now || burst.epoch != burst.qp->epoch || !flush.revokes(transfer, host_)) continue;
    transfer.drop_front(transfer.bytes_done(now), now);
    const Translation found = host_.translate(transfer, now);
    delay.add_translation(found.done - now);
    if (found.fault != Fault::protection) continue;

    Packet cut = burst.qp->packet(PacketKind::cut, burst.packet.sequence);
    cut.offset = burst.packet.offset + burst.packet.length - transfer.length;
    cut.syndrome =
        burst.packet.kind == PacketKind::read_response ? Syndrome::remote_access : Syndrome::local_protection;
    if (!is_datagram(cut.transport)) burst.qp->port().transmit(cut, now);
    if (cut.syndrome == Syndrome::remote_access) {
      burst.qp->refuse(cut.sequence, cut.syndrome);
    } else {
      burst.qp->send_queue.fail(cut.sequence, cut.syndrome, now);
    }
  }

  if (!shared_engines_.empty()) recheck_prepared(flush, delay);
  occupy_until(std::max(free_at_, now) + delay.total());
}

void Sender::recheck_prepared(const Flush& flush, FlushDelay& delay) {
  for (const std::deque<Turn>* waiting : {&turns_, &deferred_}) {
    for (const Turn& turn : *waiting) {
      Outbound* burst = turn.prepared;
      if (burst == nullptr || burst->transfer.length == 0 || !flush.revokes(burst->transfer, host_)) continue;
      translate(*burst, sim_now());
      delay.add_translation(burst->found.done - sim_now());
    }
  }
}

}  // namespace hcasim
