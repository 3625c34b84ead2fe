#include "model/adapter/adapter.hpp"

#include <optional>
#include <utility>

#include <fmt/format.h>

#include "model/adapter/commands/bar_access.hpp"
#include "model/adapter/commands/control_registers.hpp"
#include "model/adapter/commands/doorbells.hpp"
#include "model/adapter/commands/write_buffer.hpp"
#include "model/adapter/translation/socket_dma.hpp"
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

/// Registers are written in whole words, and doorbells in whole pairs of them.
bool is_whole_write(Bar bar, std::uint64_t offset, std::size_t length) {
  if (bar == Bar::ddr) return true;
  const std::uint64_t unit = bar == Bar::uar ? sizeof(PostedWrites::Data) : sizeof(std::uint32_t);
  return ((offset | length) & (unit - 1)) == 0;
}

}  // namespace

/// The adapter's wiring. Each block is given the earlier ones that it uses.
struct Adapter::Blocks final : PostedWriteTarget {
  Blocks(Adapter& adapter, AdapterParams settings, Probe& reports, DmaRules rules, DmaPort* bus)
      : params(std::move(settings)),
        probe(reports),
        socket_dma(adapter.dma, rules),
        dma(bus != nullptr ? *bus : socket_dma),
        ports{Port(agent, 1, &adapter.link_out), Port(agent, params.card.limits.ports, nullptr)},
        events(params, host, posted, {adapter.interrupt, adapter.interrupt_edges}) {
    for (Port& port : ports) port.deliver_to(receiver);
    agent.on_carrier = [&cable = adapter.link_out](std::uint8_t port, bool present) {
      if (port == 1) cable->set_carrier(present);
    };
    agent.on_change = [this](std::uint8_t port, PortState state) {
      if (state != PortState::active && state != PortState::down) return;
      const PortChange change = state == PortState::active ? PortChange::active : PortChange::down;
      events.post({.type = EventType::port_change, .port = port, .change = change}, sim_now());
    };
    flush.add(receiver);
    flush.add(sender);
    if (rules == DmaRules::base_protocol) {
      Agenda::get().run_from_thread();
      write_buffer.emplace([this](Bar bar, std::uint64_t offset, ConstBytes data) {
        post(bar, offset, data, sim_now());
        posted.catch_up();
      });
    }
  }

  void post_write(std::uint64_t address, ConstBytes data, Time arrival) override {
    const auto bar = static_cast<Bar>(address / bar_spacing);
    const std::uint64_t offset = address % bar_spacing;
    if (is_in_a_bar(address, data.size()) && is_whole_write(bar, offset, data.size()))
      accept(bar, offset, data, arrival);
  }

  void post_words(std::uint64_t address, ConstBytes words, Time arrival) override {
    constexpr std::size_t word = sizeof(std::uint64_t);
    if (static_cast<Bar>(address / bar_spacing) == Bar::ddr && !write_buffer) [[likely]] {
      posted.note_arrival(arrival);
      write_tables(address % bar_spacing, words, words.size() / word);
      return;
    }
    for (std::size_t done = 0; done < words.size(); done += word)
      post_write(address + done, words.subspan(done, word), arrival);
  }

  bool is_in_a_bar(std::uint64_t address, std::size_t length) const {
    const std::uint64_t number = address / bar_spacing;
    return number < bar_sizes.size() && address % bar_spacing + length <= bar_sizes[number];
  }

  /// False if nothing is there.
  [[gnu::always_inline]] bool accept(Bar bar, std::uint64_t offset, ConstBytes data, Time arrival) {
    if (!write_buffer) [[likely]] {
      return post(bar, offset, data, arrival);
    }
    if (bar == Bar::ddr && params.card.ddr_hidden) return false;
    write_buffer->push(bar, offset, data, arrival);
    return true;
  }

  [[gnu::always_inline]] bool post(Bar bar, std::uint64_t offset, ConstBytes data, Time arrival) {
    posted.note_arrival(arrival);
    if (bar == Bar::ddr) return write_tables(offset, data, 1);
    if (bar == Bar::uar) {
      doorbells.post(offset, data);
    } else {
      control.post(offset, data);
    }
    return true;
  }

  bool write_tables(std::uint64_t offset, ConstBytes data, std::size_t writes) {
    probe.count(Counter::table_writes, writes);
    return !params.card.ddr_hidden && tables.post_writes(offset, data, writes, posted.last_arrival());
  }

  bool read(Bar bar, std::uint64_t offset, Bytes into) {
    if (bar != Bar::control) std::fill(into.begin(), into.end(), std::byte{});
    if (bar == Bar::ddr && (params.card.ddr_hidden || !tables.read_for_host(offset, into))) return false;
    if (bar == Bar::control) control.read(offset, into);
    if (write_buffer) write_buffer->overlay(bar, offset, into);
    return true;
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
  SocketDma socket_dma;
  DmaPort& dma;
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
  std::optional<WriteBuffer> write_buffer;  ///< Only where a DMA may wait.
};

Adapter::Adapter(const sc_core::sc_module_name& name, const AdapterParams& params, Probe& probe)
    : Adapter(name, params, probe, DmaRules::never_waits) {}

Adapter::Adapter(const sc_core::sc_module_name& name, const AdapterParams& params, Probe& probe,
                 DmaRules rules)
    : Adapter(name, params, probe, rules, nullptr) {}

Adapter::Adapter(const sc_core::sc_module_name& name, const AdapterParams& params, Probe& probe, DmaPort& bus)
    : Adapter(name, params, probe, DmaRules::never_waits, &bus) {}

Adapter::Adapter(const sc_core::sc_module_name& name, const AdapterParams& params, Probe& probe,
                 DmaRules rules, DmaPort* bus)
    : sc_module(name), blocks_(std::make_unique<Blocks>(*this, params, probe, rules, bus)) {
  bars.register_b_transport(this, &Adapter::access);
  link_in.bind(blocks_->ports.front());
}

Adapter::~Adapter() = default;

void Adapter::assign_lid(Lid lid) { blocks_->agent.port(1).info.lid = lid; }

PostedWriteTarget& Adapter::posted_writes() { return *blocks_; }

void Adapter::access(tlm::tlm_generic_payload& payload, sc_core::sc_time& delay) {
  const std::uint64_t number = payload.get_address() / bar_spacing;
  const std::uint64_t offset = payload.get_address() % bar_spacing;
  tlm::tlm_response_status status = tlm::TLM_OK_RESPONSE;
  if (!blocks_->is_in_a_bar(payload.get_address(), beat_length(payload))) {
    status = tlm::TLM_ADDRESS_ERROR_RESPONSE;
  } else if (payload.is_write()) {
    status = write(static_cast<Bar>(number), offset, payload, time_after(delay));
  } else if (payload.is_read()) {
    status = read(static_cast<Bar>(number), offset, payload, delay);
  }
  payload.set_response_status(status);
}

[[gnu::noinline]] tlm::tlm_response_status Adapter::write(Bar bar, std::uint64_t offset,
                                                          const tlm::tlm_generic_payload& payload,
                                                          Time arrival) {
  const std::vector<BarPiece> pieces =
      is_one_piece(payload) ? std::vector<BarPiece>{{0, bytes_of(payload)}} : pieces_of(payload);
  for (const BarPiece& piece : pieces) {
    if (is_whole_write(bar, offset + piece.offset, piece.data.size())) continue;
    return payload.get_byte_enable_ptr() != nullptr ? tlm::TLM_BYTE_ENABLE_ERROR_RESPONSE
                                                    : tlm::TLM_BURST_ERROR_RESPONSE;
  }
  for (const BarPiece& piece : pieces) {
    if (!blocks_->accept(bar, offset + piece.offset, piece.data, arrival))
      return tlm::TLM_ADDRESS_ERROR_RESPONSE;
  }
  return tlm::TLM_OK_RESPONSE;
}

// A read does not pass earlier writes. However fast the bus, its answer takes a cycle, so time passes for
// software that polls a register.
tlm::tlm_response_status Adapter::read(Bar bar, std::uint64_t offset, const tlm::tlm_generic_payload& payload,
                                       sc_core::sc_time& delay) {
  Blocks& blocks = *blocks_;
  const Time last_write =
      blocks.write_buffer ? blocks.write_buffer->last_arrival() : blocks.posted.last_arrival();
  wait_until(std::max(time_after(delay), last_write) + blocks.params.cycle);
  delay = sc_core::SC_ZERO_TIME;
  if (!blocks.write_buffer) blocks.posted.catch_up();
  bool answered = true;
  if (is_one_piece(payload)) {
    answered = blocks.read(bar, offset, bytes_of(payload));
  } else {
    for (const BarPiece& piece : pieces_of(payload))
      answered = answered && blocks.read(bar, offset + piece.offset, piece.data);
  }
  return answered ? tlm::TLM_OK_RESPONSE : tlm::TLM_ADDRESS_ERROR_RESPONSE;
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
