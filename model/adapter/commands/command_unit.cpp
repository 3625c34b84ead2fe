#include "model/adapter/commands/command_unit.hpp"

#include <fmt/core.h>

namespace hcasim {
namespace {

constexpr std::size_t control_word = reg::hcr_control - reg::hcr;

}  // namespace

CommandUnit::Processor::Processor(CommandUnit& unit, PostedWrites& posted, TrackId own_track)
    : timer(posted, [this, &unit] { unit.advance(*this); }), track(own_track) {}

CommandUnit::CommandUnit(const AdapterParams& params, PostedWrites& posted, FirmwareCard& card, DmaPort& dma,
                         DmaFlush& flush, EventUnit& events, Probe& probe)
    : params_(params),
      card_(card),
      dma_(dma),
      flush_(flush),
      events_(events),
      probe_(probe),
      random_(params.seed, "command tails") {
  const std::uint32_t count = params.firmware_processors;
  for (std::uint32_t i = 0; i < count; ++i) {
    const TrackId track = probe.track(count == 1 ? "commands" : fmt::format("commands {}", i));
    processors_.push_back(std::make_unique<Processor>(*this, posted, track));
  }
}

[[gnu::noinline]] void CommandUnit::write(std::size_t offset, std::uint32_t word) {
  if ((read(control_word) & hcr_go_bit) != 0) return;  // The register is firmware's while go is set.
  store_be32(hcr_, offset, word);
  if (offset != control_word) return;
  accepted_ = false;
  accept();
}

void CommandUnit::accept() {
  const auto hcr = decode<Hcr>(hcr_);
  if (!hcr.go || accepted_ || outstanding_ == params_.card.max_commands) return;
  accepted_ = true;
  ++outstanding_;
  waiting_.push({hcr, {.token = hcr.token, .accepted = sim_now()}});
  // A command that completes by event frees the register at once; a polled one keeps it.
  if (hcr.event) store_be32(hcr_, control_word, read(control_word) & ~hcr_go_bit);
  for (const std::unique_ptr<Processor>& processor : processors_) {
    if (processor->stage == Stage::idle && !waiting_.empty()) advance(*processor);
  }
}

void CommandUnit::advance(Processor& processor) {
  while (processor.until <= sim_now()) {
    if (processor.stage == Stage::idle) {
      if (waiting_.empty()) return;
      begin(processor);
    } else if (processor.stage == Stage::executing) {
      execute(processor);
    } else if (processor.stage == Stage::draining) {
      processor.stage = Stage::completing;
      processor.until = flush_.apply(flush_for(processor));
    } else {
      complete(processor);
    }
  }
  processor.timer.run_at(processor.until);
}

Call CommandUnit::call_of(Processor& processor) {
  return {processor.job.hcr, ConstBytes(processor.input).first(processor.admission.input_size),
          processor.output};
}

void CommandUnit::begin(Processor& processor) {
  processor.job = waiting_.front();
  waiting_.pop();
  processor.job.times.started = sim_now();
  processor.stage = Stage::executing;

  const Hcr& hcr = processor.job.hcr;
  Admission& admission = processor.admission = admit(card_, hcr);
  Time time = sim_now();
  if (admission.input_size != 0 &&
      !dma_.read({hcr.in_param}, Bytes(processor.input).first(admission.input_size), time)) {
    admission = {Status::internal_error};
  }
  // Turning a command down takes firmware as long as a NOP.
  const FirmwareCommand* command =
      admission.command != nullptr ? admission.command : admit(card_, {.opcode = Opcode::NOP}).command;
  // Looking up how much there is to do is part of the command's cost, so its table accesses add no time.
  Time lookups = time;
  const std::uint64_t entries = card_.run_step(lookups, [&](Card& card) {
    return command->entries != nullptr ? command->entries(card, call_of(processor)) : 0;
  });
  const CommandCost& cost =
      params_.command_costs[static_cast<std::size_t>(command - firmware_commands().data())];
  processor.until = time + cost.draw(entries, random_);
}

void CommandUnit::execute(Processor& processor) {
  const Hcr& hcr = processor.job.hcr;
  Admission& admission = processor.admission;
  if (admission.status == Status::ok)
    admission = admit(card_, hcr);  // Another processor may have changed the state.
  Reply& reply = processor.reply;
  Time time = sim_now();
  reply = card_.run_step(time, [&](Card& card) {
    return admission.status == Status::ok ? admission.command->execute(card, call_of(processor))
                                          : Reply{admission.status};
  });
  if (reply.output_size != 0 &&
      !dma_.write({hcr.out_param}, ConstBytes(processor.output).first(reply.output_size), time)) {
    reply.status = Status::internal_error;
  }
  processor.job.times.executed = time;
  const bool flushes = reply.flush != CacheFlush::none;
  processor.stage = flushes ? Stage::draining : Stage::completing;
  processor.until = flushes ? std::max(time, flush_.drained_at(flush_for(processor))) : time;
}

Flush CommandUnit::flush_for(const Processor& processor) const {
  const TptParams& tpt = params_.tpt;
  const Hcr& hcr = processor.job.hcr;
  const bool wipes =
      processor.reply.flush == CacheFlush::everything || (hcr.opcode == Opcode::HW2SW_MPT && tpt.hw2sw_wipes);
  if (wipes) return {.hold = tpt.sync_stall};
  return {MptIndex{hcr.in_modifier},
          hcr.opcode == Opcode::HW2SW_MPT && tpt.drains_all ? FlushScope::adapter : FlushScope::key};
}

void CommandUnit::complete(Processor& processor) {
  const Hcr& hcr = processor.job.hcr;
  const Reply& reply = processor.reply;
  CommandExecution& times = processor.job.times;
  times.flushed = sim_now();
  busy_ += times.flushed - times.started;
  probe_.command_executed(times);
  if (AdapterListener* listener = probe_.adapter_listener())
    listener->on_command_done({name_of(hcr.opcode), times.token, static_cast<std::uint8_t>(reply.status),
                               times.accepted, times.flushed, times.flushed});
  probe_.span(processor.track, name_of(hcr.opcode), times.started, times.flushed);
  if (times.flushed > times.executed)
    probe_.span(processor.track, "DMA flush", times.executed, times.flushed);

  if (hcr.event) {
    events_.post({.type = EventType::command,
                  .token = hcr.token,
                  .status = reply.status,
                  .out_param = reply.out_param},
                 sim_now());
  } else {
    Hcr result = hcr;
    result.go = false;
    result.status = reply.status;
    if (reply.output_size == 0) result.out_param = reply.out_param;
    hcr_ = encode(result);
  }
  --outstanding_;
  accept();  // While this processor still counts as busy, so that it is not entered twice.
  processor.stage = Stage::idle;
}

[[gnu::noinline]] void CommandUnit::reset_card() {
  card_.reset();
  hcr_ = {};
  outstanding_ = 0;
  waiting_.clear();
  for (const std::unique_ptr<Processor>& processor : processors_) {
    processor->stage = Stage::idle;
    processor->until = {};
  }
}

Time CommandUnit::busy() const {
  Time total = busy_;
  for (const std::unique_ptr<Processor>& processor : processors_) {
    if (processor->stage != Stage::idle) total += sim_now() - processor->job.times.started;
  }
  return total / processors_.size();
}

}  // namespace hcasim
