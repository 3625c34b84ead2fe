#include "testbench/protocol/requester.hpp"

#include <fmt/core.h>

#include "model/kernel.hpp"
#include "testbench/protocol/shares.hpp"

namespace hcasim {

Requester::Requester(Side& side, std::string name, Slots slots, Instruments instruments,
                     std::function<void(const Io&)> on_end)
    : side_(side),
      platform_(side.platform),
      probe_(platform_.probe()),
      name_(std::move(name)),
      sharing_(slots),
      instruments_(instruments),
      on_end_(std::move(on_end)),
      requests_(std::size_t{side.protocol.slots} * (slots == Slots::shared ? 1 : side.connections.size())),
      threads_(platform_, "request", this->slots(),
               [this](std::uint32_t slot) { return work_on_next(slot); }) {}

Mode* Requester::mode_for(const Io& io) const {
  return io.event.size > side_.protocol.inline_limit ? side_.remote_mode() : nullptr;
}

void Requester::start(Io&& io) {
  if (free_ios_.empty()) free_ios_.push_back(&ios_.emplace_back());
  OpenIo& opened = *free_ios_.back();
  free_ios_.pop_back();
  opened.bytes_open = io.event.size;
  static_cast<Io&>(opened) = std::move(io);
  waiting_.push_back({&opened, 0});
  if (!std::exchange(closer_takes_next_, false)) threads_.wake_one();
}

bool Requester::work_on_next(std::uint32_t slot) {
  if (waiting_.empty()) return false;
  const Remainder part = waiting_.front();
  waiting_.pop_front();
  OpenIo& io = *part.io;
  // The thread that issued it may have been further ahead.
  if (platform_.now() < io.record.issued) platform_.sleep_for(io.record.issued - platform_.now());

  Request& request = requests_[slot];
  const bool shared = sharing_ == Slots::shared;
  request.connection = shared ? io.connection : slot % side_.connections.size();
  request.slot_on_connection = shared ? slot : slot / side_.connections.size();
  request.exposure.slot = slot;
  request.exposure.endpoint = &side_.connections.endpoint(request.connection);
  request.exposure.copy_lock = side_.connections.copy_lock(request.connection);

  const Time taken = platform_.now();
  request.phases.set(Phase::queue, taken);
  if (part.offset == 0) {
    side_.run_software(side_.protocol.io_cost);
    io.acquired = side_.memory.acquire(io.event, 0, io.event.size);
  }
  take_part(request, part);
  side_.run_software(side_.protocol.request_cost);
  platform_.settle();  // Or the mode's posted writes would hold up those that other threads make sooner.
  request.phases.set(Phase::client, platform_.now());

  request.exposed = io.acquired && expose(request);
  if (!request.exposed) failure_cause_ = probe_.last_limit();
  request.phases.set(Phase::registration, platform_.now());
  exchange(request);
  if (request.exposed) withdraw(request);
  finish(request, taken);
  return true;
}

/// Takes as much as one request can carry, and has another thread go on with the rest.
void Requester::take_part(Request& request, Remainder part) {
  OpenIo& io = *part.io;
  const std::uint64_t most =
      std::min<std::uint64_t>(io.event.size - part.offset, side_.protocol.max_transfer);
  request.io = &io;
  request.offset = static_cast<std::uint32_t>(part.offset);
  request.length =
      side_.prepare(request.exposure, mode_for(io), io.event, part.offset, most, request.extents);
  if (part.offset + request.length == io.event.size) return;
  waiting_.push_front({&io, part.offset + request.length});
  threads_.wake_one();
}

bool Requester::expose(Request& request) {
  Exposure& exposure = request.exposure;
  const Io& io = *request.io;
  if (instruments_.verifier != nullptr && !request.is_read())
    instruments_.verifier->fill(platform_, request.extents, io.transfer, request.offset);
  Mode* mode = mode_for(io);
  if (mode != nullptr && !side_.expose(*mode, exposure)) return false;

  probe_.count(Counter::requests);
  probe_.count(Counter::chunks, exposure.chunks.size());
  report_shares(probe_, io.record.io, exposure, request.extents, scratch_);
  if (!exposure.chunks.empty()) return true;

  invariant(request.length <= side_.connections.inline_capacity(),
            "a mode left more to be copied than a message holds");
  probe_.count(Counter::inline_requests);
  sent_large_inline_ |= mode != nullptr;
  if (!request.is_read()) {
    const Extent data =
        side_.connections.outgoing_data(request.connection, request.slot_on_connection, request.length);
    side_.copy(request.connection, request.extents, {&data, 1}, request.length);
  }
  return true;
}

// A part that could not be exposed is sent too, so that the other end does not wait for it.
void Requester::exchange(Request& request) {
  const Io& io = *request.io;
  const MessageHeader header{.kind = MessageKind::request,
                             .direction = io.event.direction,
                             .failed = !request.exposed,
                             .wants_invalidate = request.exposed && request.exposure.wants_remote_invalidate,
                             .remap_after = io.event.remap_after,
                             .slot = request.slot_on_connection,
                             .io = static_cast<std::uint32_t>(io.transfer),
                             .io_size = io.event.size,
                             .offset = request.offset,
                             .length = request.length,
                             .subject = io.subject};
  const std::uint32_t data = request.is_inline() && !request.is_read() ? request.length : 0;
  const Chunk message = side_.connections.compose(request.connection, request.slot_on_connection, header,
                                                  request.exposure.chunks, data);
  request.thread = platform_.this_thread();
  request.reply.reset();
  if (platform_.now() - sim_now() > side_.protocol.quantum) platform_.settle();
  side_.connections.send(request.connection, message);
  while (!request.reply) threads_.block("a reply");
  side_.run_software(side_.protocol.reply_cost);
  request.phases.set(Phase::reply, platform_.now());
}

void Requester::on_reply(const Message& reply) {
  const std::uint32_t slot = sharing_ == Slots::shared
                                 ? reply.header.slot
                                 : reply.header.slot * side_.connections.size() + reply.connection;
  Request& request = requests_[slot];
  request.reply = reply;
  request.exposure.invalidated = reply.invalidated_a_key;
  if (Mode* mode = mode_for(*request.io); mode != nullptr && request.exposed)
    mode->on_reply(request.exposure);
  if (!request.is_inline() || !request.is_read()) side_.connections.repost(reply);
  platform_.wake(request.thread);
}

void Requester::withdraw(Request& request) {
  const Io& io = *request.io;
  if (request.is_inline() && request.is_read()) {
    const Extent data = side_.connections.data_of(*request.reply);
    side_.copy(request.connection, {&data, 1}, request.extents, request.length);
    platform_.settle();
    side_.connections.repost(*request.reply);
  }
  if (Mode* mode = mode_for(io)) side_.withdraw(*mode, request.exposure);

  Verifier* verifier = instruments_.verifier;
  if (verifier == nullptr) return;
  if (request.is_read() && !request.reply->header.failed)
    verifier->check(platform_, request.extents, io.transfer, request.offset);
  verifier->forget(platform_, request.extents, io.transfer);
  verifier->end_request(io.transfer, request.offset);
}

void Requester::finish(Request& request, Time taken) {
  OpenIo& io = *request.io;
  const ServiceRecord service = instruments_.service_times.take(io.transfer, request.offset);
  request.phases.set(Phase::request, service.arrived);
  request.phases.set(Phase::server, service.transfer_began);
  request.phases.set(Phase::transfer, request.is_read() ? request.reply->arrived : service.transfer_ended);

  io.record.failed |= request.reply->header.failed;
  // An I/O's breakdown is that of the request which ends last.
  if (platform_.now() >= io.record.finished) request.phases.write_to(io.record, platform_.now());
  if (probe_.recording()) draw(request, io.record, taken);
  io.bytes_open -= request.length;
  if (io.bytes_open == 0) close(io);
}

void Requester::draw(const Request& request, const IoRecord& record, Time taken) {
  const std::uint32_t slot = request.exposure.slot;
  while (tracks_.size() <= slot) tracks_.push_back(probe_.track(fmt::format("{} {}", name_, tracks_.size())));
  IoRecord own = record;
  request.phases.write_to(own, platform_.now());
  Time begin = own.issued;
  for (std::size_t phase = 0; phase < own.phases.size(); ++phase) {
    const Time end = begin + own.phases[phase];
    if (end > taken)
      probe_.span(tracks_[slot], phase_specs()[phase].name, begin, end, own.io, request.length);
    begin = end;
  }
}

void Requester::close(OpenIo& io) {
  probe_.returned(io.record.io, io.record.finished);
  if (io.acquired) side_.memory.release(io.event, 0, io.event.size);
  if (io.event.remap_after) side_.memory.renew(io.event);
  closer_takes_next_ = waiting_.empty();
  on_end_(io);
  closer_takes_next_ = false;
  free_ios_.push_back(&io);
}

}  // namespace hcasim
