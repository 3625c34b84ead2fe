#include "model/host/memory_bus.hpp"

namespace hcasim {

void MemoryBus::carry(Time now, std::uint64_t bytes, Time begin, Time end) {
  if (recent_.size() >= tidy_at_) {
    std::erase_if(recent_, [&](const Flow& flow) { return flow.end <= now; });
    tidy_at_ = 2 * recent_.size() + 8;
  }
  recent_.push_back({begin, end, time_for(bytes)});
  booked_ += recent_.back().held;
}

Time MemoryBus::busy(Time now) const {
  Time still_to_come;
  for (const Flow& flow : recent_) {
    if (flow.end <= now) continue;
    const double share_left = flow.begin >= now ? 1 : (flow.end - now).us() / (flow.end - flow.begin).us();
    still_to_come += flow.held.scaled(share_left);
  }
  return booked_ - still_to_come;
}

}  // namespace hcasim
