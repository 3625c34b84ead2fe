#include "testbench/protocol/client.hpp"

#include <fmt/core.h>

#include "testbench/protocol/shares.hpp"

namespace hcasim {

Client::Client(Side& side, Side& server_side, const RunParams& params, Verifier* verifier)
    : side_(side),
      platform_(side.platform),
      server_platform_(server_side.platform),
      probe_(platform_.probe()),
      protocol_(params.protocol),
      replay_(params.replay),
      verifier_(verifier),
      requests_(protocol_.total_slots()),
      server_(server_side, params, requests_, verifier),
      threads_(platform_, "request", protocol_.total_slots(),
               [this](std::uint32_t slot) { return work_on_next(slot); }),
      application_(side, [this](const Event& call) {
        ++events_ended_;
        pacer_->ended(call, platform_.now());
        advance(platform_.now());
      }) {
  for (std::uint32_t slot = 0; slot < requests_.size(); ++slot) {
    requests_[slot].connection = slot % protocol_.connections;
    requests_[slot].exposure.slot = slot;
    requests_[slot].exposure.endpoint = &side.endpoint(requests_[slot].connection);
    requests_[slot].exposure.copy_lock = side.copy_lock(requests_[slot].connection);
  }
  side.on_message([this](std::uint32_t buffer, const Completion& message) { on_reply(buffer, message); });
}

void Client::run(EventSource& events) {
  pacer_ = make_pacer(replay_, events, *this, sim_now());
  timer_.run_at(sim_now());
  finished_.wait();
  if (failure_) std::rethrow_exception(failure_);
}

void Client::advance(Time now) {
  try {
    next_due_ = pacer_->advance(now);
    timer_.run_at(next_due_);
  } catch (const InputError&) {
    failure_ = std::current_exception();  // The timer's process would lose its type.
  }
  if (on_program_waits) on_program_waits(pacer_->program_waits());
  // A thread whose clock is further ahead may have ended its I/O first.
  latest_end_ = std::max(latest_end_, now);
  if (pacer_->done() || failure_) finished_.notify_at(latest_end_);
}

void Client::issue(Event& event, Time due) {
  if (event.kind != EventKind::io) {
    server_.mirror(event);
    return application_.submit(event);
  }
  if (free_ios_.empty()) free_ios_.push_back(&ios_.emplace_back(server_platform_));
  Io& io = *free_ios_.back();
  free_ios_.pop_back();
  io.record = {IoId{++issued_}, event.stream, event.direction, event.size, due};
  io.bytes_open = event.size;
  io.bytes_served = 0;
  io.overlapped = false;
  io.event = std::move(event);
  waiting_.push_back({&io, 0});
  if (!std::exchange(about_to_look_, false)) threads_.wake_one();
}

bool Client::work_on_next(std::uint32_t slot) {
  if (waiting_.empty()) return false;
  const Remainder part = waiting_.front();
  waiting_.pop_front();
  // The thread that issued it may have been further ahead.
  const Time issued = part.io->record.issued;
  if (platform_.now() < issued) platform_.sleep_for(issued - platform_.now());

  Request& request = requests_[slot];
  const Time taken = platform_.now();
  request.end(Phase::queue, taken);
  if (part.offset == 0) open(*part.io);
  take_part(request, part);
  platform_.spend(protocol_.request_cost);
  platform_.settle();  // Or the mode's posted writes would hold up those that other threads make sooner.
  request.end(Phase::client, platform_.now());

  request.failed = !part.io->acquired || !expose(request);
  std::fill(request.ended.begin() + static_cast<std::size_t>(Phase::registration), request.ended.end(),
            platform_.now());
  if (request.failed) {
    failure_cause_ = probe_.last_limit();
  } else {
    exchange(request);
    if (request.failed)
      failure_cause_ = fmt::format("on the server, {}", server_platform_.probe().last_limit());
    withdraw(request);
  }
  finish(request, taken);
  return true;
}

void Client::open(Io& io) {
  platform_.spend(protocol_.io_cost);
  io.acquired = side_.memory.acquire(io.event, 0, io.event.size);
  io.start = side_.memory.named_start(io.event);
  if (verifier_ != nullptr) verifier_->opened(io);
}

/// Takes as much as one request can carry, and has another thread go on with the rest.
void Client::take_part(Request& request, Remainder part) {
  Io& io = *part.io;
  const auto describe = [&](std::uint64_t length) {
    begin_exposure(request.exposure,
                   side_.memory.describe(io.event, part.offset, length, io.event.direction, request.extents));
  };
  describe(std::min<std::uint64_t>(io.event.size - part.offset, protocol_.max_transfer));
  std::uint64_t length = request.exposure.buffer.length;
  if (io.event.size > protocol_.inline_limit)
    length = side_.mode->reach(request.exposure.buffer, protocol_.max_chunks);
  if (length != request.exposure.buffer.length) describe(length);

  request.io = &io;
  request.offset = part.offset;
  request.length = static_cast<std::uint32_t>(length);
  if (part.offset + length == io.event.size) return;
  waiting_.push_front({&io, part.offset + length});
  threads_.wake_one();
}

bool Client::expose(Request& request) {
  Exposure& exposure = request.exposure;
  if (verifier_ != nullptr && !request.is_read()) verifier_->fill(platform_, request.extents, request);
  if (request.io->event.size > protocol_.inline_limit && !side_.mode->expose(exposure)) return false;

  probe_.count(Counter::requests);
  probe_.count(Counter::chunks, exposure.chunks.size());
  report_shares(probe_, request.io->record.io, exposure, request.extents, scratch_);
  if (exposure.wants_remote_invalidate) slots_by_key_[exposure.chunks.front().key.value] = exposure.slot;
  if (request.is_inline()) {
    invariant(request.length <= side_.inline_capacity(),
              "a mode left more to be copied than a message holds");
    probe_.count(Counter::inline_requests);
    sent_large_inline_ |= request.io->event.size > protocol_.inline_limit;
    const Extent message = side_.outgoing_data(exposure.slot, request.length);
    if (!request.is_read()) side_.copy(request.connection, request.extents, {&message, 1}, request.length);
  }
  return true;
}

void Client::exchange(Request& request) {
  const Exposure& exposure = request.exposure;
  const std::uint32_t data = request.is_inline() && !request.is_read() ? request.length : 0;
  const auto chunks = static_cast<std::uint32_t>(exposure.chunks.size());
  const Chunk message =
      side_.outgoing(exposure.slot, protocol_.header + chunks * chunk_descriptor_size + data);
  request.thread = platform_.this_thread();
  request.replied = false;
  const SendRequest send{
      .opcode = WqeOpcode::send_immediate, .gather = {&message, 1}, .immediate = exposure.slot};
  if (platform_.now() - sim_now() > protocol_.quantum) platform_.settle();
  exposure.endpoint->post_or_queue({&send, 1});
  while (!request.replied) platform_.sleep("a reply");
  platform_.spend(protocol_.reply_cost);
  request.end(Phase::reply, platform_.now());
}

void Client::on_reply(std::uint32_t buffer, const Completion& message) {
  std::uint32_t slot = message.immediate;
  const bool invalidated = message.opcode == WqeOpcode::send_invalidate;
  if (invalidated) {
    slot = slots_by_key_[message.immediate];
    slots_by_key_.erase(message.immediate);
  }
  Request& request = requests_[slot];
  request.exposure.invalidated = invalidated;
  request.reply_buffer = buffer;
  request.replied = true;
  if (request.is_read()) request.end(Phase::transfer, platform_.now());
  if (request.io->event.size > protocol_.inline_limit) side_.mode->on_reply(request.exposure);
  if (!request.is_inline() || !request.is_read()) side_.repost(buffer);
  platform_.wake(request.thread);
}

void Client::withdraw(Request& request) {
  if (request.is_inline() && request.is_read()) {
    const Extent message = side_.incoming_data(request.reply_buffer, request.length);
    side_.copy(request.connection, {&message, 1}, request.extents, request.length);
    platform_.settle();
    side_.repost(request.reply_buffer);
  }
  if (request.io->event.size > protocol_.inline_limit)
    side_.mode->withdraw(request.exposure, Outcome::replied);
  request.end(Phase::deregistration, platform_.now());
  if (verifier_ == nullptr) return;
  if (request.is_read() && !request.failed) verifier_->check(platform_, request.extents, request);
  Verifier::forget(platform_, request.extents, request);
}

void Client::finish(Request& request, Time taken) {
  IoRecord& record = request.io->record;
  record.failed |= request.failed;
  // An I/O's breakdown is that of its last request.
  const bool latest = platform_.now() >= record.finished;
  Time begin = record.issued;
  for (std::size_t phase = 0; phase < request.ended.size(); ++phase) {
    const Time end = std::clamp(request.ended[phase], begin, platform_.now());
    if (latest) record.phases[phase] = end - begin;
    if (probe_.recording() && end > taken) {
      while (tracks_.size() <= request.exposure.slot)
        tracks_.push_back(probe_.track(fmt::format("request {}", tracks_.size())));
      probe_.span(tracks_[request.exposure.slot], phase_specs()[phase].name, begin, end, record.io,
                  request.length);
    }
    begin = end;
  }
  if (latest) record.finished = begin;
  request.io->bytes_open -= request.length;
  if (request.io->bytes_open == 0) close(*request.io);
}

void Client::close(Io& io) {
  probe_.returned(io.record.io, io.record.finished);
  probe_.io_finished(io.record);
  if (verifier_ != nullptr) verifier_->closed(io);
  if (io.acquired) side_.memory.release(io.event, 0, io.event.size);
  if (io.event.remap_after) side_.memory.renew(io.event);

  const Time now = std::max(platform_.now(), io.record.finished);
  ++events_ended_;
  pacer_->ended(io.event, now);
  free_ios_.push_back(&io);
  about_to_look_ = waiting_.empty();
  advance(now);
  about_to_look_ = false;
}

}  // namespace hcasim
