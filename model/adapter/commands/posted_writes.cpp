#include "model/adapter/commands/posted_writes.hpp"

namespace hcasim {

void PostedWrites::apply_all_on_time() {
  idle_armings_ = 0;
  for (std::size_t i = 0; i < pending_.size(); ++i) pending_[i].timing = Timing::on_time;
  if (!pending_.empty()) timer_.run_at(pending_.front().due);
}

void PostedWrites::apply_due() {
  while (!pending_.empty() && pending_.front().due <= sim_now()) {
    const Pending arrived = pending_.front();
    pending_.pop();
    if (arrived.timing == Timing::arms_idle_queue) --idle_armings_;
    apply_(arrived.write);
  }
  for (std::size_t i = 0; i < pending_.size(); ++i) {
    if (pending_[i].timing == Timing::on_time) return timer_.run_at(pending_[i].due);
  }
}

}  // namespace hcasim
