#pragma once

#include <tlm>

#include "model/fabric/dma_extension.hpp"
#include "model/fabric/dma_port.hpp"

namespace hcasim {

/// DMA as TLM-2.0 transactions, for an adapter in somebody else's platform.
class SocketDma final : public DmaPort {
 public:
  explicit SocketDma(tlm::tlm_initiator_socket<>& socket, DmaRules rules = DmaRules::never_waits)
      : socket_(socket), rules_(rules) {
    payload_.set_extension(&extension_);
  }
  ~SocketDma() override { payload_.clear_extension(&extension_); }
  SocketDma(const SocketDma&) = delete;
  SocketDma& operator=(const SocketDma&) = delete;

  bool read(BusAddress address, Bytes into, Time& time) override;
  bool write(BusAddress address, ConstBytes data, Time& time) override;
  Booking book(const DmaBurst& burst, Time ready) override;
  bool read_booked(BusAddress address, Bytes into) override;
  bool write_booked(BusAddress address, ConstBytes data) override;

 private:
  using Role = DmaExtension::Role;

  bool transact(Role role, tlm::tlm_command command, Extent range, const std::byte* data, Time& time);

  tlm::tlm_initiator_socket<>& socket_;
  DmaRules rules_;
  tlm::tlm_generic_payload payload_;
  DmaExtension extension_;
};

}  // namespace hcasim
