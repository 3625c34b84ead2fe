#pragma once

#include "model/adapter/commands/command_unit.hpp"

namespace hcasim {

/// BAR 0: the HCR, reset, and the interrupt and EQ registers. It ignores what is not of whole words.
class ControlRegisters {
 public:
  ControlRegisters(ChipTraits chip, PostedWrites& posted, CommandUnit& commands, EventUnit& events)
      : chip_(chip), posted_(posted), commands_(commands), events_(events) {}

  /// A write has set out from the host.
  void post(std::uint64_t offset, ConstBytes data);
  /// It has arrived.
  void apply(std::uint64_t offset, std::uint32_t word);
  void read(std::uint64_t offset, Bytes into) const;

 private:
  void post_word(std::uint64_t offset, std::uint32_t word);
  std::uint32_t read_word(std::uint64_t offset) const;

  ChipTraits chip_;
  PostedWrites& posted_;
  CommandUnit& commands_;
  EventUnit& events_;
};

}  // namespace hcasim
