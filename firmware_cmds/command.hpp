#pragma once

#include <cstdint>
#include <optional>
#include <span>
#include <vector>

#include "firmware_cmds/abi/registers.hpp"
#include "firmware_cmds/card.hpp"

namespace hcasim {

/// A command as firmware gets it.
struct Call {
  Hcr hcr;
  ConstBytes input;  ///< The input mailbox, already fetched.
  Bytes output;      ///< Room for the output mailbox.
};

/// What the caches must forget before a command may complete.
enum class CacheFlush : std::uint8_t { none, one_index, everything };

struct Reply {
  Status status = Status::ok;
  std::uint64_t out_param = 0;
  std::size_t output_size = 0;
  CacheFlush flush = CacheFlush::none;  ///< For `one_index`, the index is the input modifier.
};

template <typename Structure>
Reply reply_with(const Call& call, const Structure& structure, auto... variant) {
  encode_into(call.output, structure, variant...);
  return {.output_size = Structure::size};
}

struct FirmwareCommand {
  Opcode opcode{};
  /// Checks the call and, if it passes, carries it out.
  Reply (*execute)(Card& device, const Call& call) = nullptr;
  /// In any other state the answer is `bad_system_state`.
  CardState earliest = CardState::open;
  CardState latest = CardState::open;
  /// Set if only cards that keep their tables there have the command.
  std::optional<TablePlace> only_with;
  std::uint8_t max_op_modifier = 0;
  /// The input mailbox holds `input_size` bytes, and `input_each` more for each count of the input modifier.
  std::size_t input_size = 0;
  std::size_t input_each = 0;
  /// Set if the cost depends on a size: what is counted, and how many of those a call has.
  const char* entry_name = nullptr;
  std::uint64_t (*entries)(Card& device, const Call& call) = nullptr;

  bool exists_on(ChipTraits chip) const { return only_with.value_or(chip.tables) == chip.tables; }
};

inline std::uint64_t input_modifier_entries(Card& /*device*/, const Call& call) {
  return call.hcr.in_modifier;
}

/// One family a file.
std::vector<FirmwareCommand> tpt_commands();
std::vector<FirmwareCommand> icm_commands();
std::vector<FirmwareCommand> system_commands();
std::vector<FirmwareCommand> queue_commands();
std::vector<FirmwareCommand> qp_commands();
std::vector<FirmwareCommand> port_commands();
std::vector<FirmwareCommand> multicast_commands();

/// Every command that is modelled.
std::span<const FirmwareCommand> firmware_commands();

/// The checks that come before a command's own: opcode, modifier, card state and mailbox.
struct Admission {
  Status status = Status::ok;
  const FirmwareCommand* command = nullptr;
  std::size_t input_size = 0;
};
Admission admit(const Card& device, const Hcr& hcr);

}  // namespace hcasim
