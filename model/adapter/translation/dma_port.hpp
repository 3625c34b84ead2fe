#pragma once

#include <tlm>

#include "base/memory_types.hpp"
#include "model/fabric/dma_extension.hpp"
#include "model/kernel.hpp"

namespace hcasim {

/// The adapter's side of the bus. A call that takes a `Time&` starts then, and moves it to when it is done.
class DmaPort {
 public:
  /// When a burst got the bus, when its first and last bytes were through, and when the next may start.
  struct Booking {
    Time started;
    Time first_packet;
    Time done;
    Time released;
    bool blocked = false;  ///< By an IOMMU.
  };

  explicit DmaPort(tlm::tlm_initiator_socket<>& socket, DmaRules rules = DmaRules::never_waits)
      : socket_(socket), rules_(rules) {
    payload_.set_extension(&extension_);
  }
  ~DmaPort() { payload_.clear_extension(&extension_); }
  DmaPort(const DmaPort&) = delete;
  DmaPort& operator=(const DmaPort&) = delete;

  /// Descriptors, completions and mailboxes. False if no memory answers.
  bool read(BusAddress address, Bytes into, Time& time) {
    return transact(Role::control, tlm::TLM_READ_COMMAND, address, into.data(), into.size(), time);
  }
  bool write(BusAddress address, ConstBytes data, Time& time) {
    return transact(Role::control, tlm::TLM_WRITE_COMMAND, address, data.data(), data.size(), time);
  }

  /// Books a burst that starts `offset` bytes into a message with packets of `mtu`. `ranges` is the memory
  /// behind it, if it is payload.
  Booking book(bool to_host, Extent burst, std::uint32_t offset, std::uint32_t mtu, Time ready,
               std::span<const Extent> ranges = {}) {
    // The time then passes when the bytes move.
    if (rules_ == DmaRules::base_protocol) [[unlikely]] {
      return {ready, ready, ready, ready};
    }
    extension_.ranges = ranges;
    extension_.to_host = to_host;
    extension_.offset = offset;
    extension_.packet = mtu;
    extension_.released = Time::never();
    Time done = ready;
    transact(Role::payload, tlm::TLM_IGNORE_COMMAND, burst.address, nullptr, burst.length, done);
    if (extension_.released == Time::never()) return {ready, done, done, done};
    return {extension_.started, extension_.first_packet, done, extension_.released, extension_.blocked};
  }

  /// The bytes of a transfer whose time is booked.
  bool read_booked(BusAddress address, Bytes into) {
    Time now = sim_now();
    return transact(Role::data_only, tlm::TLM_READ_COMMAND, address, into.data(), into.size(), now);
  }
  bool write_booked(BusAddress address, ConstBytes data) {
    Time now = sim_now();
    return transact(Role::data_only, tlm::TLM_WRITE_COMMAND, address, data.data(), data.size(), now);
  }

 private:
  using Role = DmaExtension::Role;

  bool transact(Role role, tlm::tlm_command command, BusAddress address, const std::byte* data,
                std::size_t length, Time& time) {
    extension_.role = role;
    prepare(payload_, command, address.value, data, length);
    if (rules_ == DmaRules::base_protocol) [[unlikely]] {
      return transact_from_thread(time);
    }
    sc_core::sc_time delay = delay_until(time);
    socket_->b_transport(payload_, delay);
    time = time_after(delay);
    return payload_.is_response_ok();
  }

  bool transact_from_thread(Time& time);

  tlm::tlm_initiator_socket<>& socket_;
  DmaRules rules_;
  tlm::tlm_generic_payload payload_;
  DmaExtension extension_;
};

}  // namespace hcasim
