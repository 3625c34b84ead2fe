#include "model/adapter/translation/socket_dma.hpp"

#include <algorithm>

#include "model/kernel.hpp"

namespace hcasim {

bool SocketDma::read(BusAddress address, Bytes into, Time& time) {
  return transact(Role::control, tlm::TLM_READ_COMMAND, {address, into.size()}, into.data(), time);
}

bool SocketDma::write(BusAddress address, ConstBytes data, Time& time) {
  return transact(Role::control, tlm::TLM_WRITE_COMMAND, {address, data.size()}, data.data(), time);
}

DmaPort::Booking SocketDma::book(const DmaBurst& burst, Time ready) {
  if (rules_ == DmaRules::base_protocol) return {ready, ready, ready, ready};  // Time passes as bytes move.
  extension_.ranges = burst.ranges;
  extension_.to_host = burst.to_host;
  extension_.offset = burst.offset;
  extension_.packet = burst.packet;
  extension_.released = Time::never();
  Time done = ready;
  transact(Role::payload, tlm::TLM_IGNORE_COMMAND, burst.extent, nullptr, done);
  if (extension_.released == Time::never()) return {ready, done, done, done};
  return {extension_.started, extension_.first_packet, done, extension_.released, extension_.blocked};
}

bool SocketDma::read_booked(BusAddress address, Bytes into) {
  Time now = sim_now();
  return transact(Role::data_only, tlm::TLM_READ_COMMAND, {address, into.size()}, into.data(), now);
}

bool SocketDma::write_booked(BusAddress address, ConstBytes data) {
  Time now = sim_now();
  return transact(Role::data_only, tlm::TLM_WRITE_COMMAND, {address, data.size()}, data.data(), now);
}

bool SocketDma::transact(Role role, tlm::tlm_command command, Extent range, const std::byte* data,
                         Time& time) {
  const bool may_wait = rules_ == DmaRules::base_protocol;
  if (may_wait) {
    // An earlier transaction may have waited past the time that was planned for this one.
    time = std::max(time, sim_now());
    if (range.length == 0) return true;  // The base protocol has no such read or write.
  }
  extension_.role = role;
  prepare(payload_, command, range.address.value, data, range.length);
  sc_core::sc_time delay = delay_until(time);
  socket_->b_transport(payload_, delay);
  time = time_after(delay);
  if (may_wait && role == Role::data_only) sc_core::wait(delay);
  return payload_.is_response_ok();
}

}  // namespace hcasim
