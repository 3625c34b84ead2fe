#pragma once

#include <cstdint>
#include <span>
#include <tlm>

#include "base/memory_types.hpp"
#include "base/units.hpp"

namespace hcasim {

/// What the adapter asks of whatever its `dma` socket is bound to.
enum class DmaRules : std::uint8_t {
  /// The target adds to the delay and never waits, and may time whole bursts as DmaExtension describes.
  /// Transfers overlap as they do in hardware.
  never_waits,
  /// Any target of TLM-2.0's base protocol. It is called from a thread, with plain reads and writes only.
  /// While it waits, or the delay of some payload passes, all adapters stand still.
  base_protocol,
};

/// An ignorable extension on the adapter's DMA. Descriptors and completions are plain reads and writes.
/// Payload takes two steps: a TLM_IGNORE_COMMAND books the time of a whole burst, and plain reads and writes
/// marked `data_only` move its bytes, if bytes are wanted at all.
struct DmaExtension : tlm::tlm_extension<DmaExtension> {
  enum class Role : std::uint8_t { control, payload, data_only };

  Role role = Role::control;
  /// Of a TLM_IGNORE_COMMAND: its direction, where in its message it starts, and the size of the link's
  /// packets.
  bool to_host = false;
  std::uint32_t offset = 0;
  std::uint32_t packet = 0;
  /// A bus may answer with when the burst got the bus, when its first packet was through, and when the bus
  /// could take the next burst.
  Time started;
  Time first_packet;
  Time released;

  /// For a bus with an IOMMU: the memory that a burst reaches, if it is payload, and the answer that some of
  /// that is not mapped. The burst then takes its time, and moves nothing.
  std::span<const Extent> ranges;
  bool blocked = false;

  tlm::tlm_extension_base* clone() const override { return new DmaExtension(*this); }
  void copy_from(const tlm::tlm_extension_base& other) override {
    *this = static_cast<const DmaExtension&>(other);
  }
};

/// Makes `payload` ready for one more transaction.
inline void prepare(tlm::tlm_generic_payload& payload, tlm::tlm_command command, std::uint64_t address,
                    const std::byte* data, std::size_t length) {
  payload.set_command(command);
  payload.set_address(address);
  payload.set_data_ptr(reinterpret_cast<unsigned char*>(const_cast<std::byte*>(data)));
  payload.set_data_length(static_cast<unsigned>(length));
  payload.set_streaming_width(static_cast<unsigned>(length));
  payload.set_dmi_allowed(false);
  payload.set_response_status(tlm::TLM_INCOMPLETE_RESPONSE);
}

inline std::span<std::byte> bytes_of(const tlm::tlm_generic_payload& payload) {
  return {reinterpret_cast<std::byte*>(payload.get_data_ptr()), payload.get_data_length()};
}

}  // namespace hcasim
