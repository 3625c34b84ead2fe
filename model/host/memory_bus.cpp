#include "model/host/memory_bus.hpp"

namespace hcasim {

void MemoryBus::carry(Time now, std::uint64_t bytes, Time begin, Time end) {
  while (!recent_.empty() && recent_.front().end <= now) recent_.pop();
  const Time held = time_for(bytes);
  recent_.push({begin, end, held});
  booked_ += held;
}

Time MemoryBus::busy(Time now) const {
  Time still_to_come;
  for (std::size_t i = 0; i < recent_.size(); ++i) {
    const Flow& flow = recent_[i];
    if (flow.end <= now) continue;
    const double share_left = flow.begin >= now ? 1 : (flow.end - now).us() / (flow.end - flow.begin).us();
    still_to_come += flow.held.scaled(share_left);
  }
  return booked_ - still_to_come;
}

}  // namespace hcasim
