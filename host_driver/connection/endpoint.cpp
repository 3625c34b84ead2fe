#include "host_driver/connection/endpoint.hpp"

#include <fmt/core.h>

#include <algorithm>

namespace hcasim {

Endpoint::Endpoint(Progress& progress, ProtectionDomain& pd, QpCapacity capacity)
    : progress_(progress), driver_(pd.driver()) {
  depth_ = capacity.send_depth =
      std::clamp(capacity.send_depth, 1U, 1U << driver_.device().limits.log_max_queue_depth);
  Result<std::unique_ptr<Qp>> qp = Qp::create(pd, progress.cq(), progress.cq(), capacity);
  if (!qp) {
    throw InputError(
        {"the workload's depth and connections"},
        fmt::format("the adapter and its tables have no room for a QP of {} sends and {} receives ({})",
                    capacity.send_depth, capacity.receive_depth, name_of(qp.error())));
  }
  qp_ = *std::move(qp);
  qp_->owner = this;
  callbacks_.resize(std::bit_ceil(depth_));
  invariant(qp_->modify(QpState::init) == Errno::ok, "a new QP did not reach INIT");
}

Endpoint::~Endpoint() {
  if (!driver_.running()) return;
  qp_->modify(QpState::reset);
  progress_.catch_up();
}

void Endpoint::connect(const QpAttributes& attributes) {
  if (qp_->state() != QpState::init) {
    qp_->modify(QpState::error);
    drain();
    qp_->modify(QpState::reset);
    progress_.catch_up();
    driver_.notify_reconnect();
    qp_->modify(QpState::init);
  }
  invariant(qp_->modify(QpState::rtr, attributes) == Errno::ok &&
                qp_->modify(QpState::rts, attributes) == Errno::ok,
            "a QP did not reach RTS");
}

void Endpoint::post_receive(std::uint64_t id, const Chunk& buffer) {
  invariant(qp_->post_receive({id, {&buffer, 1}}) == Errno::ok, "a receive queue refused a buffer");
}

Ticket Endpoint::post(std::span<const SendRequest> requests, SendCallback callback) {
  driver_.platform().settle();
  const Ticket ticket = post_or_queue(requests, callback);
  sleep_until(posted_, accepted_, "room in a send queue");
  return ticket;
}

Ticket Endpoint::post_or_queue(std::span<const SendRequest> requests, SendCallback callback) {
  invariant(qp_->may_send(), "work was posted to an endpoint that is not connected");
  for (const SendRequest& request : requests) {
    const SendCallback own = &request == &requests.back() ? callback : SendCallback{};
    ++accepted_;
    const bool signalled = request.signalled || own.call != nullptr || accepted_ - signalled_ >= depth_ / 2;
    if (signalled) signalled_ = accepted_;
    if (backlog_.empty() && has_room()) {
      add(request, signalled, own);
    } else {
      backlog_.push_back({request,
                          {request.gather.begin(), request.gather.end()},
                          {request.inline_data.begin(), request.inline_data.end()},
                          own,
                          signalled});
    }
  }
  qp_->send_queue().ring();
  if (!backlog_.empty()) driver_.probe().count(Counter::resource_waits);
  return Ticket{accepted_};
}

void Endpoint::add(const SendRequest& request, bool signalled, SendCallback callback) {
  callbacks_[++posted_ & (callbacks_.size() - 1)] = callback;
  invariant(qp_->send_queue().add(request, posted_, signalled) == Errno::ok,
            "a send queue refused a request");
}

void Endpoint::post_backlog() {
  for (; !backlog_.empty() && has_room(); backlog_.pop_front()) {
    Queued& queued = backlog_.front();
    queued.request.gather = queued.gather;
    queued.request.inline_data = queued.inline_data;
    add(queued.request, queued.signalled, queued.callback);
  }
  qp_->send_queue().ring();
}

bool Endpoint::wait(Ticket ticket) {
  const auto number = static_cast<std::uint64_t>(ticket);
  if (number > completed_ && number > signalled_) post({.opcode = WqeOpcode::nop, .signalled = true});
  sleep_until(completed_, number, "a send completion");
  return !lost(ticket);
}

bool Endpoint::lost(Ticket ticket) const {
  const auto number = static_cast<std::uint64_t>(ticket);
  return std::any_of(lost_.begin(), lost_.end(),
                     [&](const LostRun& run) { return run.first <= number && number <= run.last; });
}

void Endpoint::sleep_until(const std::uint64_t& counter, std::uint64_t until, const char* waiting_for) {
  if (counter >= until) return;
  sleepers_.push_back({driver_.platform().this_thread(), &counter, until});
  while (counter < until) driver_.platform().sleep(waiting_for);
}

void Endpoint::handle(const Completion& completion) {
  if (!completion.is_send) {
    if (receive_handler_) receive_handler_(completion);
    return;
  }
  completed_ = completion.id;
  if (!completion.ok()) {
    if (lost_.empty() || lost_.back().last + 1 != completed_) lost_.push_back({completed_});
    lost_.back().last = completed_;
  }
  const SendCallback callback = callbacks_[completed_ & (callbacks_.size() - 1)];
  post_backlog();
  std::erase_if(sleepers_, [&](const Sleeper& sleeper) {
    const bool due = *sleeper.counter >= sleeper.until;
    if (due) driver_.platform().wake(sleeper.thread);
    return due;
  });
  if (callback.call != nullptr) callback.call(callback.context, completion);
}

}  // namespace hcasim
