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
  payload.set_response_status(tlm::TLM_OK_RESPONSE);
  if (payload.is_read()) {
    bytes.read(sim_now(), address, bytes_of(payload));
  } else if (payload.is_write()) {
    write(address, bytes_of(payload), time_after(delay));
  }
}

[[gnu::noinline]] void HostMemory::write(std::uint64_t address, ConstBytes data, Time due) {
  if (due == sim_now()) {
    bytes.write(due, address, data);
  } else {
    bytes.write_at(sim_now(), due, address, data);
  }
  if (on_dma_write) on_dma_write({{address}, data.size()}, due);
}

}  // namespace hcasim
