#include "model/host/host_memory.hpp"

namespace hcasim {

HostMemory::HostMemory(const sc_core::sc_module_name& name, std::uint64_t size)
    : sc_module(name), bytes(size) {
  dma.register_b_transport(this, &HostMemory::serve);
}

void HostMemory::serve(tlm::tlm_generic_payload& payload, sc_core::sc_time& delay) {
  const std::uint64_t address = payload.get_address();
  if (!bytes.contains(address, payload.get_data_length())) {
    payload.set_response_status(tlm::TLM_ADDRESS_ERROR_RESPONSE);
    return;
  }
  const Time now = sim_now();
  if (payload.is_read()) {
    bytes.read(now, address, bytes_of(payload));
  } else if (payload.is_write()) {
    const Time due = now + from_sc(delay);
    if (due == now) {
      bytes.write(now, address, bytes_of(payload));
    } else {
      bytes.write_at(now, due, address, bytes_of(payload));
    }
    if (on_dma_write) on_dma_write({{address}, payload.get_data_length()}, due);
  }
  payload.set_response_status(tlm::TLM_OK_RESPONSE);
}

}  // namespace hcasim
