#include "model/adapter/commands/registers.hpp"

#include "model/adapter/core.hpp"

namespace hcasim {

RegisterFile::RegisterFile(AdapterCore& core)
    : core_(core), sizes_{control_bar_size, uar_bar_size, core.params.card.ddr_size} {}

bool RegisterFile::post_to_ddr(std::uint64_t offset, ConstBytes data) {
  core_.probe.count(Counter::table_writes);
  return !core_.params.card.ddr_hidden && core_.tables.post_write(offset, data, last_arrival_);
}

void RegisterFile::queue(Bar bar, std::uint64_t offset, const Payload& data, Urgency urgency) {
  posted_.push({last_arrival_, bar, urgency, static_cast<std::uint32_t>(offset), data});
  if (urgency == Urgency::idle_arming) ++idle_armings_;
  if (urgency == Urgency::on_time) timer_.run_at(last_arrival_);
}

void RegisterFile::wake_all() {
  idle_armings_ = 0;
  for (std::size_t i = 0; i < posted_.size(); ++i) posted_[i].urgency = Urgency::on_time;
  if (!posted_.empty()) timer_.run_at(posted_.front().due);
}

void RegisterFile::apply_due() {
  while (!posted_.empty() && posted_.front().due <= sim_now()) {
    const PostedWrite write = posted_.front();
    posted_.pop();
    if (write.urgency == Urgency::idle_arming) --idle_armings_;
    write.bar == Bar::control ? write_control(write.offset, load_be32(write.data))
                              : ring_doorbell(write.offset, write.data);
  }
  for (std::size_t i = 0; i < posted_.size(); ++i) {
    if (posted_[i].urgency == Urgency::on_time) return timer_.run_at(posted_[i].due);
  }
}

bool RegisterFile::read(Bar bar, std::uint64_t offset, Bytes into) {
  constexpr std::size_t word = sizeof(std::uint32_t);
  catch_up();
  if (bar == Bar::ddr) return !core_.params.card.ddr_hidden && core_.tables.read_for_host(offset, into);
  std::fill(into.begin(), into.end(), std::byte{});
  if (bar != Bar::control || offset % word != 0) return true;
  for (std::size_t done = 0; done + word <= into.size(); done += word)
    store_be32(into, done, read_control(offset + done));
  return true;
}

}  // namespace hcasim
