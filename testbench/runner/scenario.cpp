#include "testbench/runner/scenario.hpp"

namespace hcasim {

void RunningNode::set_up(const std::function<void()>& start_modes) {
  node.call([&] {
    for (const Gauge gauge : {Gauge::pinned_bytes, Gauge::mtt_entries}) node.probe.start_peak(gauge);
    const Time begin = node.cpu.now();
    start_modes();
    result.setup_us = (node.cpu.now() - begin).us();
  });
}

void RunningNode::mark_wait(bool begins) {
  waiting += begins ? 1 : -1;
  if (meter) meter->mark_wait(begins);
}

std::uint32_t RunSetup::inline_capacity() const {
  const auto bounced =
      static_cast<std::uint32_t>(mode.uses_message_buffers ? config.number("bounce.buffer_size") : 0);
  return std::min(run.protocol.max_transfer, std::max(run.protocol.inline_limit, bounced));
}

bool RunSetup::assumes_buffers() const {
  return !job.trace || job.trace->summary.addressed_ios < job.trace->summary.ios();
}

}  // namespace hcasim
