#include "host_driver/core/commands.hpp"

#include <fmt/core.h>

#include "firmware_cmds/abi/mailboxes.hpp"

namespace hcasim {

CommandInterface::CommandInterface(Platform& platform, FrameAllocator& frames, Time cost)
    : platform_(platform), frames_(frames), cost_(cost), hcr_(platform, 1), slot_count_(platform, 0) {}

void CommandInterface::open_event_slots(std::uint32_t count) {
  slots_.resize(count);
  for (std::uint32_t i = count; i-- > 0;) {
    slots_[i].token = static_cast<std::uint16_t>(i);
    free_slots_.push_back(&slots_[i]);
  }
  slot_count_.release(count);
}

CommandResult CommandInterface::run(Command command, ConstBytes input, Bytes output) {
  if (!is_open()) return {Status::bad_system_state};
  if (input.size() > mailbox_size || output.size() > mailbox_size) return {Status::bad_parameter};
  CommandCall call{.name = name_of(command.opcode), .called = platform_.now()};
  platform_.spend(cost_);
  if (!input.empty()) {
    command.in_param = take_mailbox().value;
    platform_.store({command.in_param}, input);
  }
  if (!output.empty()) command.out_param = take_mailbox().value;

  const CommandResult result = by_event_ ? run_by_event(command, call) : run_polled(command, call);

  if (!output.empty()) {
    if (result.status == Status::ok) platform_.load({command.out_param}, output);
    free_mailboxes_.push_back({command.out_param});
  }
  if (!input.empty()) free_mailboxes_.push_back({command.in_param});
  call.status = static_cast<std::uint8_t>(result.status);
  call.returned = platform_.now();
  platform_.probe().command_returned(call);
  return result;
}

CommandResult CommandInterface::require(const Command& command, ConstBytes input, Bytes output) {
  const CommandResult result = run(command, input, output);
  if (result.status != Status::ok && is_open()) {
    broken_invariant(
        fmt::format("{} failed with status {:#04x}", name_of(command.opcode), raw(result.status)));
  }
  return result;
}

CommandResult CommandInterface::run_polled(const Command& command, CommandCall& call) {
  const Turn turn(hcr_, "the HCR");
  post(command, polled_token, false);
  CommandResult result{static_cast<Status>(wait_for_go_to_clear() >> 24)};
  call.token = polled_token;
  call.noticed = platform_.now();
  if (command.immediate_result) {
    result.out_param = std::uint64_t{platform_.mmio_read32(Bar::control, reg::hcr_out_param)} << 32;
    result.out_param |= platform_.mmio_read32(Bar::control, reg::hcr_out_param + 4);
  }
  return result;
}

CommandResult CommandInterface::run_by_event(const Command& command, CommandCall& call) {
  slot_count_.acquire(1, "a command slot");
  Slot& slot = *free_slots_.back();
  free_slots_.pop_back();
  slot = {.token = static_cast<std::uint16_t>(slot.token + slots_.size()), .caller = platform_.this_thread()};
  {
    const Turn turn(hcr_, "the HCR");
    post(command, slot.token, true);
  }
  while (!slot.done) platform_.sleep("a firmware command");
  call.token = slot.token;
  call.noticed = slot.noticed;
  free_slots_.push_back(&slot);
  slot_count_.release(1);
  return slot.result;
}

void CommandInterface::on_event(const Eqe& event) {
  Slot& slot = slots_[event.token & (slots_.size() - 1)];
  if (slot.token != event.token || slot.done) return;
  slot.done = true;
  slot.result = {event.status, event.out_param};
  slot.noticed = platform_.now();
  platform_.wake(slot.caller);
}

void CommandInterface::post(const Command& command, std::uint16_t token, bool event) {
  wait_for_go_to_clear();
  const auto words = encode(Hcr{.in_param = command.in_param,
                                .in_modifier = command.in_modifier,
                                .out_param = command.out_param,
                                .token = token,
                                .go = true,
                                .event = event,
                                .op_modifier = command.op_modifier,
                                .opcode = command.opcode});
  for (std::size_t offset = 0; offset < Hcr::size; offset += 4) {
    platform_.mmio_write(Bar::control, reg::hcr + offset, ConstBytes(words).subspan(offset, 4));
  }
}

std::uint32_t CommandInterface::wait_for_go_to_clear() {
  constexpr Time patience = Time::from_seconds(60);
  constexpr Time eager_for = Time::from_us(2000);
  const Time started = platform_.now();
  for (;;) {
    const std::uint32_t control = platform_.mmio_read32(Bar::control, reg::hcr_control);
    if ((control & hcr_go_bit) == 0) return control;
    const Time waited = platform_.now() - started;
    if (waited > patience)
      throw SimulationError("a polled command took more than the driver's time-out of a minute");
    // Otherwise a command of a second would take a million reads to simulate.
    if (waited > eager_for) platform_.spend(waited / 256);
  }
}

BusAddress CommandInterface::take_mailbox() {
  if (free_mailboxes_.empty()) {
    const DmaMemory& mailbox = mailboxes_.emplace_back(frames_.allocate_dma(mailbox_size));
    invariant(static_cast<bool>(mailbox), "host.memory has no room for a command mailbox");
    return mailbox.address();
  }
  const BusAddress mailbox = free_mailboxes_.back();
  free_mailboxes_.pop_back();
  return mailbox;
}

}  // namespace hcasim
