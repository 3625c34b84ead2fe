#pragma once

#include <memory>
#include <utility>
#include <vector>

#include "model/adapter/commands/command_unit.hpp"
#include "model/adapter/commands/firmware_card.hpp"
#include "model/adapter/commands/registers.hpp"
#include "model/adapter/queues/completion_unit.hpp"
#include "model/adapter/queues/hardware_qp.hpp"
#include "model/adapter/translation/key_unit.hpp"
#include "model/adapter/transport/receiver.hpp"
#include "model/adapter/transport/sender.hpp"

namespace hcasim {

/// The adapter's blocks, each of which can reach the others.
struct AdapterCore {
  AdapterCore(AdapterParams settings, Probe& reports, tlm::tlm_initiator_socket<>& bus,
              InterruptPins interrupt, sc_core::sc_port<PacketInterface>& link)
      : params(std::move(settings)),
        probe(reports),
        dma(bus),
        events(params, host, registers, interrupt),
        sender(*this, link) {}

  HardwareQp* find_qp(Qpn qpn) const { return raw(qpn) < qps.size() ? qps[raw(qpn)].get() : nullptr; }

  void reset() {
    device.close();
    device.state = CardState::off;
    tables.reset();
    commands.reset();
    events.lower_line();
  }

  const AdapterParams params;
  const bool memfree = is_memfree(params.card.chip);
  Probe& probe;

  RegisterFile registers{*this};
  CommandUnit commands{*this};
  FirmwareCard device{*this};
  DmaPort dma;
  TableStore tables{params, dma};
  Tpt tpt{params, tables, probe};
  HostAccess host{tpt, dma, probe};
  EventUnit events;
  CompletionUnit completions{params, tables, host, events, probe};
  Sender sender;
  Receiver receiver{*this};
  KeyUnit key_unit{*this};
  DmaFlush dma_flush{*this};
  /// By number. A QP is kept once it has been used, so work in flight may point to it.
  std::vector<std::unique_ptr<HardwareQp>> qps;
};

}  // namespace hcasim
