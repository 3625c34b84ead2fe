#include "model/adapter/adapter.hpp"

#include <utility>

#include <fmt/format.h>

#include "model/adapter/commands/control_registers.hpp"
#include "model/adapter/commands/doorbells.hpp"
#include "model/adapter/transport/receiver.hpp"
#include "model/sim_thread.hpp"

namespace hcasim {

namespace {

NodeDescription describe_adapter(const AdapterParams& params) {
  const CardProfile& card = params.card;
  return {.info = {.ports = card.limits.ports,
                   .node_guid = params.identity.node_guid,
                   .device = card.pci_device,
                   .revision = chip_revision},
          .text = fmt::format("MT{} InfiniHost, simulated by hcasim", card.pci_device),
          .speed = params.identity.link_speed,
          .max_mtu_code = card.limits.max_mtu_code,
          .awaits_manager = params.identity.awaits_manager};
}

}  // namespace

/// The adapter's wiring. Each block is given the earlier ones that it uses.
struct Adapter::Blocks {
  Blocks(Adapter& adapter, AdapterParams settings, Probe& reports)
      : params(std::move(settings)),
        probe(reports),
        dma(adapter.dma),
        ports{Port(agent, 1, &adapter.link_out), Port(agent, params.card.limits.ports, nullptr)},
        events(params, host, posted, {adapter.interrupt, adapter.interrupt_edges}) {
    for (Port& port : ports) port.deliver_to(receiver);
    agent.on_carrier = [&cable = adapter.link_out](std::uint8_t port, bool present) {
      if (port == 1) cable->set_carrier(present);
    };
    agent.on_change = [this](std::uint8_t port, bool active) {
      const PortChange change = active ? PortChange::active : PortChange::down;
      events.post({.type = EventType::port_change, .port = port, .change = change}, sim_now());
    };
    flush.add(receiver);
    flush.add(sender);
  }

  void apply(const PostedWrites::Write& write) {
    if (write.bar == Bar::control) {
      control.apply(write.offset, load_be32(write.data));
    } else {
      doorbells.apply(write.offset, write.data);
    }
  }

  const AdapterParams params;
  const std::array<std::uint64_t, 3> bar_sizes{control_bar_size, uar_bar_size, params.card.ddr_size};
  Probe& probe;
  PostedWrites posted{[this](const PostedWrites::Write& write) { apply(write); }};
  DmaPort dma;
  ManagementAgent agent{describe_adapter(params)};
  Ports ports;

  TableStore tables{params, dma};
  Tpt tpt{params, tables, probe};
  HostAccess host{tpt, dma, probe};
  DmaFlush flush{params.tpt, tpt, probe};
  KeyUnit key_unit{params, tables, tpt, dma, flush, probe};

  ContextCache contexts{params, tables, probe};
  EventUnit events;
  CompletionUnit completions{params, posted, tables, contexts, host, events, probe};
  UnitPool engines{params.engines.shared};
  Sender sender{params, posted, engines, contexts, host, dma, events, probe};
  QpServices qp_services{params,      posted,   tables, contexts, host, events,
                         completions, key_unit, sender, ports,    probe};
  QpTable qps{qp_services};
  Receiver receiver{qp_services, qps, engines, dma};

  FirmwareCard card{params.card, agent, tables, tpt, events, completions, qps};
  CommandUnit commands{params, posted, card, dma, flush, events, probe};
  ControlRegisters control{params.card.traits, posted, commands, events};
  Doorbells doorbells{params.card.traits, posted, qps, completions, events, probe};
};

Adapter::Adapter(const sc_core::sc_module_name& name, const AdapterParams& params, Probe& probe)
    : sc_module(name), blocks_(std::make_unique<Blocks>(*this, params, probe)) {
  bars.register_b_transport(this, &Adapter::access);
  link_in.bind(blocks_->ports.front());
}

Adapter::~Adapter() = default;

void Adapter::assign_lid(Lid lid) { blocks_->agent.port(1).info.lid = lid; }

void Adapter::access(tlm::tlm_generic_payload& payload, sc_core::sc_time& delay) {
  const std::uint64_t number = payload.get_address() / bar_spacing;
  const std::uint64_t offset = payload.get_address() % bar_spacing;
  const Bytes data = bytes_of(payload);
  bool answered = number < blocks_->bar_sizes.size() && offset + data.size() <= blocks_->bar_sizes[number];
  if (answered && payload.is_write()) [[likely]] {
    answered = write(static_cast<Bar>(number), offset, data, time_after(delay));
  } else if (answered && payload.is_read()) {
    answered = read(static_cast<Bar>(number), offset, data, delay);
  }
  payload.set_response_status(answered ? tlm::TLM_OK_RESPONSE : tlm::TLM_ADDRESS_ERROR_RESPONSE);
}

inline bool Adapter::write(Bar bar, std::uint64_t offset, ConstBytes data, Time arrival) {
  Blocks& blocks = *blocks_;
  blocks.posted.note_arrival(arrival);
  if (bar == Bar::ddr) {
    blocks.probe.count(Counter::table_writes);
    return !blocks.params.card.ddr_hidden &&
           blocks.tables.post_write(offset, data, blocks.posted.last_arrival());
  }
  if (bar == Bar::uar) {
    blocks.doorbells.post(offset, data);
  } else {
    blocks.control.post(offset, data);
  }
  return true;
}

// A read does not pass earlier writes. However fast the bus, its answer takes a cycle, so time passes for
// software that polls a register.
[[gnu::noinline]] bool Adapter::read(Bar bar, std::uint64_t offset, Bytes into, sc_core::sc_time& delay) {
  Blocks& blocks = *blocks_;
  wait_until(std::max(time_after(delay), blocks.posted.last_arrival()) + blocks.params.cycle);
  delay = sc_core::SC_ZERO_TIME;
  blocks.posted.catch_up();
  if (bar == Bar::ddr) return !blocks.params.card.ddr_hidden && blocks.tables.read_for_host(offset, into);
  std::fill(into.begin(), into.end(), std::byte{});
  if (bar == Bar::control) blocks.control.read(offset, into);
  return true;
}

std::vector<ResourceUse> Adapter::resources() const {
  std::vector<ResourceUse> all{
      {"firmware", blocks_->commands.busy()},       {"tpt", blocks_->tpt.busy()},
      {"table_memory", blocks_->tables.ddr_busy()}, {"send_engine", blocks_->sender.busy()},
      {"receive_engine", blocks_->receiver.busy()}, {"key_unit", blocks_->key_unit.busy()},
      {"send_queue", blocks_->qps.longest_held()}};
  if (!blocks_->engines.empty()) all.push_back({"shared_engines", blocks_->engines.busy(sim_now())});
  return all;
}

}  // namespace hcasim
