#include "bridges/vm/lock_step.hpp"

#include <vector>

#include "testbench/cluster/cluster.hpp"

namespace hcasim::vm {
namespace {

/// Guests that nothing else stops still stop this often, so that a hang is seen.
constexpr Time longest_run = Time::from_us(20'000);

}  // namespace

// The doorbell crosses the bus, the WQE is fetched, and the packet crosses the fabric.
LockStep::LockStep(std::deque<Guest>& guests, const NodeParams& params)
    : guests_(guests),
      lookahead_(std::max(params.bus.write_latency + params.bus.read_latency + params.link.latency,
                          Time::from_ns(1))) {
  for (Guest& guest : guests_) guest.await_stop();
}

Time LockStep::limit_for(const Guest& guest) const {
  Time limit =
      std::min(Agenda::get().next(), std::min(guest.next_action(), max_simulated_time) + longest_run);
  for (const Guest& other : guests_) {
    const Time lead = guest.is_isolated() ? longest_run : lookahead_;
    if (&other != &guest) limit = std::min(limit, std::min(other.next_action(), max_simulated_time) + lead);
  }
  return limit;
}

void LockStep::step(const std::function<void(std::size_t guest)>& on_exchange) {
  for (std::size_t i = 0; i < guests_.size(); ++i) {
    if (guests_[i].catch_up()) on_exchange(i);
  }

  std::vector<Guest*> running;
  // Only one guest may use the current folder in a step, or the host would decide which comes first.
  bool folder_is_taken = false;
  for (Guest& guest : guests_) {
    if (guest.wants_current_folder() && folder_is_taken) continue;
    if (!guest.resume_until(limit_for(guest))) continue;
    running.push_back(&guest);
    if (guest.wants_current_folder()) folder_is_taken = true;
  }
  for (Guest* guest : running) guest->await_stop();
  if (!running.empty()) Agenda::get().note_software_ran();

  Time next = Agenda::get().next();
  for (const Guest& guest : guests_) next = std::min({next, guest.next_action(), guest.next_dma_write()});
  Cluster::pass(std::max(next - sim_now(), Time{}));
}

}  // namespace hcasim::vm
