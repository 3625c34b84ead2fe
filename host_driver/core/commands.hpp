#pragma once

#include <cstdint>
#include <exception>
#include <vector>

#include "firmware_cmds/abi/completions.hpp"
#include "host_driver/core/waiting.hpp"
#include "host_driver/os/frames.hpp"
#include "host_driver/result.hpp"

namespace hcasim {

struct Command {
  Opcode opcode{};
  std::uint32_t in_modifier = 0;
  std::uint8_t op_modifier = 0;
  std::uint64_t in_param = 0;
  std::uint64_t out_param = 0;
  /// The result is in `out_param`, which costs a polled command two more reads.
  bool immediate_result = false;
};

struct CommandResult {
  Status status = Status::ok;
  std::uint64_t out_param = 0;

  Errno error() const { return errno_of(status); }
};

/// Issues firmware commands through the HCR: polled, one at a time, or by event, several at once.
class CommandInterface {
 public:
  CommandInterface(Platform& platform, FrameAllocator& frames, Time cost);

  /// Blocks until the command is done. `input` and `output`, unless empty, travel in mailboxes, whose
  /// addresses replace `in_param` and `out_param`.
  CommandResult run(Command command, ConstBytes input = {}, Bytes output = {});
  /// For commands that fail only if the driver or the model is broken.
  CommandResult require(const Command& command, ConstBytes input = {}, Bytes output = {});

  /// Sets how many commands may be outstanding by event.
  void open_event_slots(std::uint32_t count);
  void use_events(bool by_event) { by_event_ = by_event; }

  void on_event(const Eqe& event);

  /// From now on every command answers `bad_system_state` at once, as it does while an exception unwinds.
  void close() { closed_ = true; }
  bool is_open() const { return !closed_ && std::uncaught_exceptions() == 0; }

 private:
  struct Slot {
    std::uint16_t token = 0;
    ThreadId caller{};
    bool done = false;
    CommandResult result;
    Time noticed;
  };

  CommandResult run_polled(const Command& command, CommandCall& call);
  CommandResult run_by_event(const Command& command, CommandCall& call);
  void post(const Command& command, std::uint16_t token, bool event);
  /// Returns the HCR's last word.
  std::uint32_t wait_for_go_to_clear();
  BusAddress take_mailbox();

  Platform& platform_;
  FrameAllocator& frames_;
  Time cost_;
  Semaphore hcr_;
  Semaphore slot_count_;
  std::vector<Slot> slots_;
  std::vector<Slot*> free_slots_;
  std::vector<DmaMemory> mailboxes_;
  std::vector<BusAddress> free_mailboxes_;
  bool by_event_ = false;
  bool closed_ = false;
};

}  // namespace hcasim
