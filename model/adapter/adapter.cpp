#include "model/adapter/adapter.hpp"

#include "model/adapter/core.hpp"

namespace hcasim {

Adapter::Adapter(const sc_core::sc_module_name& name, const AdapterParams& params, Probe& probe)
    : sc_module(name),
      core_(std::make_unique<AdapterCore>(params, probe, dma, InterruptPins{interrupt, interrupt_edges},
                                          link_out)) {
  bars.register_b_transport(this, &Adapter::access);
  link_in.bind(core_->receiver);
}

Adapter::~Adapter() = default;

void Adapter::access(tlm::tlm_generic_payload& payload, sc_core::sc_time& delay) {
  RegisterFile& registers = core_->registers;
  const std::uint64_t number = payload.get_address() / bar_spacing;
  const std::uint64_t offset = payload.get_address() % bar_spacing;
  const Bytes data = bytes_of(payload);
  bool answered = registers.contains(number, offset + data.size());
  if (answered && payload.is_write()) [[likely]] {
    answered = registers.post_write(static_cast<Bar>(number), offset, data, time_after(delay));
  } else if (answered && payload.is_read()) {
    answered = read(static_cast<Bar>(number), offset, data, delay);
  }
  payload.set_response_status(answered ? tlm::TLM_OK_RESPONSE : tlm::TLM_ADDRESS_ERROR_RESPONSE);
}

[[gnu::noinline]] bool Adapter::read(Bar bar, std::uint64_t offset, Bytes into, sc_core::sc_time& delay) {
  // However fast the bus, an answer takes a cycle, so time passes for software that polls a register.
  wait(delay_until(std::max(time_after(delay), core_->registers.last_arrival()) + core_->params.cycle));
  delay = sc_core::SC_ZERO_TIME;
  return core_->registers.read(bar, offset, into);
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
