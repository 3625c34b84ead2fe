#include "model/adapter/adapter.hpp"

#include "model/adapter/core.hpp"

namespace hcasim {

Adapter::Adapter(const sc_core::sc_module_name& name, const AdapterParams& params, Probe& probe)
    : sc_module(name), core_(std::make_unique<AdapterCore>(params, probe, dma, interrupt, link_out)) {
  bars.register_b_transport(this, &Adapter::access);
  link_in.bind(core_->receiver);
}

Adapter::~Adapter() = default;

void Adapter::access(tlm::tlm_generic_payload& payload, sc_core::sc_time& delay) {
  const std::array sizes{control_bar_size, uar_bar_size, core_->params.card.ddr_size};
  const std::uint64_t number = payload.get_address() / bar_spacing;
  const std::uint64_t offset = payload.get_address() % bar_spacing;
  bool answered = number < sizes.size() && offset + payload.get_data_length() <= sizes[number];

  RegisterFile& registers = core_->registers;
  const Time arrival = sim_now() + from_sc(delay);
  if (answered && payload.is_write()) {
    answered = registers.post_write(static_cast<Bar>(number), offset, bytes_of(payload), arrival);
  } else if (answered && payload.is_read()) {
    wait(to_sc(std::max(arrival, registers.last_arrival()) - sim_now()));
    delay = sc_core::SC_ZERO_TIME;
    answered = registers.read(static_cast<Bar>(number), offset, bytes_of(payload));
  }
  payload.set_response_status(answered ? tlm::TLM_OK_RESPONSE : tlm::TLM_ADDRESS_ERROR_RESPONSE);
}

std::vector<ResourceUse> Adapter::resources() const {
  Time longest_held;
  for (const std::unique_ptr<HardwareQp>& qp : core_->qps) {
    if (qp) longest_held = std::max(longest_held, qp->send_queue.held());
  }
  return {{"firmware", core_->commands.busy()},
          {"tpt", core_->tpt.busy()},
          {"table_memory", core_->tables.ddr_busy()},
          {"send_engine", core_->sender.busy()},
          {"receive_engine", core_->receiver.busy()},
          {"key_unit", core_->key_unit.busy()},
          {"send_queue", longest_held}};
}

}  // namespace hcasim
