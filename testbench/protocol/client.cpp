#include "testbench/protocol/client.hpp"

namespace hcasim {

ConnectionShape Client::shape_for(const ProtocolParams& protocol, const ModeInfo& mode,
                                  std::uint32_t inline_capacity) {
  return {.count = protocol.connections,
          .send_depth = (protocol.slots + 1) * (1 + mode.wqes_per_chunk * protocol.max_chunks),
          .inline_capacity = inline_capacity,
          .outgoing = protocol.slots,
          .incoming = protocol.slots};
}

Client::Client(Side& side, std::uint32_t number, const RunParams& params, std::uint64_t seed,
               Instruments instruments, Observer& observer)
    : side_(side),
      number_(number),
      observer_(observer),
      buffers_(params.buffers, seed),
      replay_(params.replay, *this),
      requester_(side, "request", Requester::Slots::for_each_connection, instruments,
                 [this](const Requester::Io& io) { end_io(io); }),
      application_(side, [this](const Event& call) { replay_.ended(call, side_.platform.now()); }) {
  side.connections.on_message([this](const Message& reply) { requester_.on_reply(reply); });
}

void Client::issue(Event& event, Time due) {
  if (event.kind != EventKind::io) {
    observer_.on_call(number_, event);
    application_.submit(event);
    return;
  }
  buffers_.assign(event);
  const IoId id = side_.next_io_id();
  Requester::Io io{.record = {id, event.stream, event.direction, event.size, due},
                   .transfer = transfer_id(number_, static_cast<std::uint32_t>(id)),
                   .subject = side_.memory.named_start(event).value};
  io.event = std::move(event);
  observer_.on_io_start(number_, io);
  requester_.start(std::move(io));
}

void Client::end_io(const Requester::Io& io) {
  side_.platform.probe().io_finished(io.record);
  observer_.on_io_end(number_, io);
  replay_.ended(io.event, std::max(side_.platform.now(), io.record.finished));
}

}  // namespace hcasim
