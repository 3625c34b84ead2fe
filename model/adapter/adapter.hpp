#pragma once

#include <tlm_utils/simple_initiator_socket.h>
#include <tlm_utils/simple_target_socket.h>

#include <memory>
#include <vector>

#include "base/probe.hpp"
#include "firmware_cmds/abi/registers.hpp"
#include "model/adapter/adapter_params.hpp"
#include "model/fabric/dma_extension.hpp"
#include "model/fabric/dma_port.hpp"
#include "model/fabric/interrupt_target.hpp"
#include "model/fabric/packet.hpp"
#include "model/fabric/posted_write_target.hpp"
#include "model/resource.hpp"

namespace hcasim {

/// An InfiniHost adapter. Software reaches it only through `bars`; it reaches the host only through `dma` and
/// `interrupt`. It knows nothing of registration modes.
class Adapter : public sc_core::sc_module {
 public:
  /// Where each BAR starts among the addresses of `bars`.
  static constexpr std::uint64_t bar_spacing = std::uint64_t{1} << 32;
  static constexpr std::uint64_t address_of(Bar bar, std::uint64_t offset) {
    return bar_spacing * raw(bar) + offset;
  }

  /// A write is posted, and takes effect after its annotated delay. A read waits, so a blocking one must
  /// come from a thread.
  tlm_utils::simple_target_socket<Adapter> bars{"bars"};
  /// What its target may do is set by the constructor's DmaRules.
  tlm_utils::simple_initiator_socket<Adapter> dma{"dma"};
  sc_core::sc_out<bool> interrupt{"interrupt"};
  /// Optional. If it is bound it gets the line's rising edges, and `interrupt` stays low.
  InterruptPort interrupt_edges{"interrupt_edges"};
  /// To and from a Link or a Switch.
  sc_core::sc_port<PacketInterface> link_out{"link_out"};
  sc_core::sc_export<PacketInterface> link_in{"link_in"};

  Adapter(const sc_core::sc_module_name& name, const AdapterParams& params, Probe& probe);
  Adapter(const sc_core::sc_module_name& name, const AdapterParams& params, Probe& probe, DmaRules rules);
  /// For hcasim's own bus, which takes DMA by plain calls. Nothing then goes through `dma`.
  Adapter(const sc_core::sc_module_name& name, const AdapterParams& params, Probe& probe, DmaPort& bus);
  ~Adapter() override;

  /// Optional: a quicker way for writes to the addresses of `bars`.
  PostedWriteTarget& posted_writes();

  /// Does what a subnet manager would. An adapter on a plain cable needs no LID.
  void assign_lid(Lid lid);

  std::vector<ResourceUse> resources() const;

 private:
  struct Blocks;

  Adapter(const sc_core::sc_module_name& name, const AdapterParams& params, Probe& probe, DmaRules rules,
          DmaPort* bus);

  void access(tlm::tlm_generic_payload& payload, sc_core::sc_time& delay);
  tlm::tlm_response_status write(Bar bar, std::uint64_t offset, const tlm::tlm_generic_payload& payload,
                                 Time arrival);
  tlm::tlm_response_status read(Bar bar, std::uint64_t offset, const tlm::tlm_generic_payload& payload,
                                sc_core::sc_time& delay);

  std::unique_ptr<Blocks> blocks_;
};

}  // namespace hcasim
