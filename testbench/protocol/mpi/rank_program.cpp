#include "testbench/protocol/mpi/rank_program.hpp"

#include <fmt/core.h>

namespace hcasim {
namespace {

std::string_view name_of_call(const Event& event) {
  if (event.collective) return collective_name(event.collective->op);
  return event.direction == Direction::write ? "send" : "receive";
}

}  // namespace

RankProgram::RankProgram(Side& side, Rank rank, std::span<const Rank> peers, const RunParams& params,
                         Instruments instruments, EndHandler on_end)
    : side_(side),
      rank_(rank),
      on_end_(std::move(on_end)),
      track_(side.platform.probe().track(fmt::format("rank {}", rank))),
      buffers_(params.buffers, seed_for(params.seed, rank)),
      messenger_(side, rank, peers, params.server, instruments,
                 [this](std::uint64_t number, const IoRecord& record) { end_posting(number, record); }),
      application_(side, [this](const Event& event) { end_other_call(event); }),
      timer_([this] {
        for (const std::uint64_t number : std::exchange(ended_at_once_, {})) end_call(number, sim_now());
      }) {
  if (side.protocol.polled) application_.make_task();
  side.on_registering = [this](bool begins) { time_split_.mark_registration(begins, side_.platform.now()); };
}

void RankProgram::issue(Event& event, Time due) {
  if (event.kind != EventKind::io && !needs_talking_ranks(event.kind)) {
    other_call_began_ = due;
    registered_before_ = registered();
    application_.submit(event);
    return;
  }
  const std::uint64_t number = ++calls_made_;
  Call& call = calls_[number];
  call.event = std::move(event);
  call.issued = due;
  if (call.event.kind == EventKind::collective) {
    call.steps = collective_steps(*call.event.collective, rank_);
    if (!call.steps.empty()) return start_step(number, call, due);
    // A communicator of one. The pacer may not be told from within its own call.
    ended_at_once_.push_back(number);
    timer_.run_at(due);
    return;
  }
  Event buffer = call.event;
  if (buffer.kind == EventKind::io) buffers_.assign(buffer);
  call.open_postings = 1;
  messenger_.post({std::move(buffer), *call.event.peer, call.event.match, due, number});
}

void RankProgram::start_step(std::uint64_t number, Call& call, Time at) {
  const CollectiveStep& step = call.steps[call.next_step++];
  call.open_postings = step.size();
  for (const CollectiveTransfer& transfer : step)
    messenger_.post({.buffer = buffer_of(call.event, transfer),
                     .peer = transfer.peer,
                     .match = mix_bits(~call.event.collective->id),
                     .posted = at,
                     .cookie = number,
                     .of_collective = true});
}

Event RankProgram::buffer_of(const Event& call, const CollectiveTransfer& transfer) {
  Event buffer{
      .direction = transfer.direction, .stream = call.stream, .process = call.process, .size = transfer.size};
  if (transfer.buffer == CollectiveBuffer::send) buffer.address = call.collective->send_address;
  if (transfer.buffer == CollectiveBuffer::receive) buffer.address = call.collective->receive_address;
  if (buffer.address) *buffer.address += transfer.offset;
  if (transfer.size != 0) buffers_.assign(buffer);
  return buffer;
}

void RankProgram::end_posting(std::uint64_t number, const IoRecord& record) {
  Call& call = calls_.at(number);
  if (call.event.kind == EventKind::io) {
    ++ios_;
    side_.platform.probe().io_finished(record);
  } else if (record.failed) {
    throw InputError({}, fmt::format("rank {} could not take part in a {}: {}", rank_,
                                     name_of_call(call.event), side_.platform.probe().last_limit()));
  }
  if (--call.open_postings != 0) return;
  if (call.next_step < call.steps.size()) {
    start_step(number, call, side_.platform.now());
  } else {
    end_call(number, side_.platform.now());
  }
}

void RankProgram::end_call(std::uint64_t number, Time at) {
  const Call call = std::move(calls_.extract(number).mapped());
  if (call.event.kind == EventKind::collective) ++collectives_;
  side_.platform.probe().span(track_, name_of_call(call.event), call.issued, at, IoId::none, call.event.size);
  on_end_(call.event, at);
}

/// Changes whenever a mode registers, deregisters or invalidates something.
std::uint64_t RankProgram::registered() const {
  const Probe& probe = side_.platform.probe();
  return probe.counted(Counter::pinned_pages) + probe.counted(Counter::odp_invalidations) +
         probe.counted(Counter::dma_flushes);
}

// An mmap or munmap is the program's own work, unless the mode makes it a registration.
void RankProgram::end_other_call(const Event& event) {
  const Time now = side_.platform.now();
  const bool registers = registered() != registered_before_;
  time_split_.reassign(registers ? &TimeSplit::Totals::registration : &TimeSplit::Totals::compute,
                       now - other_call_began_, now);
  on_end_(event, now);
}

void RankProgram::start_measuring(Time at) {
  time_split_.restart(at);
  ios_ = 0;
  collectives_ = 0;
}

RankResult RankProgram::result() const {
  const auto [compute, waiting, registration] = time_split_.totals();
  return {.rank = rank_,
          .ios = ios_,
          .collectives = collectives_,
          .run_us = (compute + waiting + registration).us(),
          .compute_us = compute.us(),
          .waiting_us = waiting.us(),
          .registration_us = registration.us()};
}

std::string RankProgram::describe_wait() const {
  const std::vector<const Messenger::Posting*> postings = messenger_.unmatched();
  if (postings.empty()) return {};
  const Messenger::Posting& oldest = *postings.front();
  const Event& call = calls_.at(oldest.cookie).event;
  std::string text =
      fmt::format("rank {} waits to {} rank {}", rank_,
                  oldest.buffer.direction == Direction::write ? "send to" : "receive from", oldest.peer);
  if (call.collective) return fmt::format("{} in {}", text, name_of_call(call));
  return call.match == 0 ? text : fmt::format("{} with match={}", text, call.match);
}

}  // namespace hcasim
