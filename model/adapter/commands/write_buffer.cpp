#include "model/adapter/commands/write_buffer.hpp"

#include <algorithm>

namespace hcasim {

[[gnu::noinline]] void WriteBuffer::push(Bar bar, std::uint64_t offset, ConstBytes data, Time arrival) {
  last_arrival_ = std::max(last_arrival_, arrival);
  writes_.push_back({last_arrival_, bar, offset, {data.begin(), data.end()}});
  timer_.run_at(last_arrival_);
}

void WriteBuffer::overlay(Bar bar, std::uint64_t offset, Bytes found) const {
  for (const Write& write : writes_) {
    // Of the registers, only the HCR reads back what was written.
    const bool reads_back = bar == Bar::ddr || (bar == Bar::control && write.offset - reg::hcr < Hcr::size);
    if (write.bar != bar || !reads_back || write.arrival > sim_now()) continue;
    const std::uint64_t end = std::min(offset + found.size(), write.offset + write.data.size());
    for (std::uint64_t at = std::max(offset, write.offset); at < end; ++at)
      found[at - offset] = write.data[at - write.offset];
  }
}

void WriteBuffer::apply_due() {
  for (; !writes_.empty() && writes_.front().arrival <= sim_now(); writes_.pop_front()) {
    const Write& write = writes_.front();
    apply_(write.bar, write.offset, write.data);
  }
  if (!writes_.empty()) timer_.run_at(writes_.front().arrival);
}

}  // namespace hcasim
