#include "host_driver/connection/progress.hpp"

#include <fmt/core.h>

#include "host_driver/connection/endpoint.hpp"

namespace hcasim {

Progress::Progress(Driver& driver, ProgressKind kind, std::uint32_t entries)
    : driver_(driver), idle_(driver.platform()) {
  Result<std::unique_ptr<Cq>> cq = Cq::create(driver, entries);
  if (!cq) {
    throw InputError({"the workload's depth and connections"},
                     fmt::format("the adapter and its tables have no room for a CQ of {} entries ({})",
                                 entries, name_of(cq.error())));
  }
  cq_ = *std::move(cq);
  cq_->on_event([this, entries](EventType event) {
    invariant(event == EventType::completion, "a CQ overran");
    // Handlers that keep the CQ busy must not starve other CQs. A CQ's worth covers all that this event
    // announced, and whatever came later raises another.
    drain(entries);
    cq_->arm();
  });
  if (kind == ProgressKind::polled) {
    poller_.emplace(driver, "progress", [this] { spin(); }).kick();
  } else {
    cq_->arm();
  }
}

Progress::~Progress() {
  stopping_ = true;
  if (!driver_.running()) return;
  if (spinning_) driver_.platform().wake(*spinning_);
  wait_until_idle();
}

void Progress::wait_until_idle() {
  idle_.wait_until("a completion handler to return", [&] { return !draining_; });
}

void Progress::catch_up() {
  wait_until_idle();
  drain();
}

void Progress::drain(std::uint64_t budget) {
  if (draining_) return;
  draining_ = true;
  for (std::uint64_t handled = 0; handled < budget;) {
    const std::size_t count = cq_->poll(batch_);
    if (count == 0) break;
    handled += count;
    for (const Completion& completion : std::span(batch_).first(count))
      static_cast<Endpoint*>(completion.qp->owner)->handle(completion);
    // More may have arrived while the handlers ran.
    driver_.platform().settle();
  }
  draining_ = false;
  idle_.wake_all();
}

void Progress::spin() {
  Platform& platform = driver_.platform();
  for (drain(); !stopping_; drain()) {
    spinning_ = platform.this_thread();
    platform.spin_on(cq_->memory(), nullptr);
    spinning_.reset();
  }
}

}  // namespace hcasim
