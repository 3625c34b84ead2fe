#pragma once

#include <tlm_utils/simple_initiator_socket.h>
#include <tlm_utils/simple_target_socket.h>

#include <algorithm>
#include <stdexcept>
#include <vector>

#include "model/adapter/adapter.hpp"

namespace example {

/// Stands for your platform: a RAM, a processor's port and the adapter, on a bus that serves one at a time.
class Board : public sc_core::sc_module {
 public:
  std::vector<std::byte> ram = std::vector<std::byte>(1 << 20);
  hcasim::Probe probe;
  hcasim::Adapter adapter;

  Board(const sc_core::sc_module_name& name, const hcasim::AdapterParams& params)
      : sc_module(name), adapter("adapter", params, probe, hcasim::DmaRules::base_protocol) {
    processor_.bind(adapter.bars);
    adapter.dma.bind(ram_port_);
    adapter.interrupt(interrupt_);
    ram_port_.register_b_transport(this, &Board::serve_dma);
  }

  /// A load or a store in one of the adapter's BARs. Call it from a thread.
  void access(tlm::tlm_command command, hcasim::Bar bar, std::uint64_t offset, std::span<std::byte> data) {
    tlm::tlm_generic_payload payload;
    payload.set_command(command);
    payload.set_address(hcasim::Adapter::address_of(bar, offset));
    payload.set_data_ptr(reinterpret_cast<unsigned char*>(data.data()));
    payload.set_data_length(static_cast<unsigned>(data.size()));
    payload.set_streaming_width(payload.get_data_length());
    sc_core::sc_time delay(200, sc_core::SC_NS);
    bus_.lock();
    processor_->b_transport(payload, delay);
    wait(delay);
    bus_.unlock();
    if (!payload.is_response_ok()) throw std::runtime_error(payload.get_response_string());
    wait(10, sc_core::SC_NS);  // The bus is free between two accesses.
  }

 private:
  /// It waits for the bus, and then for 100 ns and 1 ns a byte.
  void serve_dma(tlm::tlm_generic_payload& payload, sc_core::sc_time& delay) {
    const std::size_t length = payload.get_data_length();
    if (payload.get_address() > ram.size() || length > ram.size() - payload.get_address()) {
      payload.set_response_status(tlm::TLM_ADDRESS_ERROR_RESPONSE);
      return;
    }
    wait(delay);
    delay = sc_core::SC_ZERO_TIME;
    bus_.lock();
    wait(100 + static_cast<double>(length), sc_core::SC_NS);
    std::byte* const cells = ram.data() + payload.get_address();
    auto* const data = reinterpret_cast<std::byte*>(payload.get_data_ptr());
    if (payload.is_read()) std::copy_n(cells, length, data);
    if (payload.is_write()) std::copy_n(data, length, cells);
    bus_.unlock();
    payload.set_response_status(tlm::TLM_OK_RESPONSE);
  }

  tlm_utils::simple_initiator_socket<Board> processor_{"processor"};
  tlm_utils::simple_target_socket<Board> ram_port_{"ram_port"};
  sc_core::sc_mutex bus_{"bus"};
  sc_core::sc_signal<bool> interrupt_{"interrupt"};
};

}  // namespace example
