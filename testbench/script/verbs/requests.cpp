// Buffers that a registration mode exposes, as it does for the requests of a workload.

#include <fmt/core.h>

#include <algorithm>

#include "testbench/protocol/shares.hpp"
#include "testbench/runner/job.hpp"
#include "testbench/runner/what_if.hpp"
#include "testbench/script/verbs/verbs.hpp"

namespace hcasim::script {
namespace {

constexpr std::uint32_t default_slots = 4;
constexpr std::uint64_t default_max_transfer = 256 * kib;
constexpr std::uint32_t default_max_chunks = 65;

/// Between a buffer and the message that carries it.
Errno copy_message(Party& client, const RequestObject& request, bool into_message) {
  Result<std::vector<Extent>> extents =
      client.resident(*request.memory, into_message ? TouchKind::load : TouchKind::store);
  if (!extents) return extents.error();
  client.driver.charge_copy(request.message.length);
  std::vector<std::byte> bytes;
  BusAddress in_message = request.message.address;
  for (const Extent& extent : *extents) {
    bytes.resize(extent.length);
    client.platform.load(into_message ? extent.address : in_message, bytes);
    client.platform.store(into_message ? in_message : extent.address, bytes);
    in_message += extent.length;
  }
  return Errno::ok;
}

Ending end_request(Stage& stage, RequestObject& request, Outcome outcome) {
  ModeObject& mode = *std::exchange(request.mode, nullptr);
  Errno error = Errno::ok;
  if (outcome == Outcome::replied) {
    mode.mode->on_reply(request.exposure);
    if (request.chunks.empty() && request.exposure.buffer.direction == Direction::read)
      error = copy_message(stage.client, request, false);
  }
  mode.mode->withdraw(request.exposure, outcome);
  mode.slot_taken[request.exposure.slot] = false;
  stage.take_back(request.io);
  return error;
}

/// The peer's reply, which ends the request's first key.
Ending invalidate_remotely(Stage& stage, RequestObject& request) {
  Ending ending;
  stage.on_client([&] { stage.client.endpoint.post_receive(0, stage.client.local(request.message)); });
  stage.on_peer([&] {
    ending = stage.execute(stage.peer, std::array{SendRequest{.opcode = WqeOpcode::send_invalidate,
                                                              .key = request.chunks.front().key}});
  });
  request.exposure.invalidated = ending.ok();
  return ending;
}

}  // namespace

Ending do_mode(Stage& stage, const Step& step, Object& made) {
  if (stage.disconnected) return status_disconnected;
  if (const std::optional<std::string> why = why_card_lacks_mode(stage.config, step.mode))
    return {Errno::enosys, *why};
  Party& client = stage.client;
  ModeObject mode{.info = find_mode(step.mode),
                  .max_transfer = step.value(Field::size, default_max_transfer),
                  .max_chunks = step.value32(Field::chunks, default_max_chunks),
                  .slot_taken = std::vector<bool>(step.value(Field::count, default_slots))};
  for (std::size_t slot = 0; slot < mode.slot_taken.size(); ++slot) {
    if (!mode.messages.emplace_back(client.driver.frames().allocate_dma(mode.max_transfer)))
      return {Errno::enomem, "host.memory is too small"};
  }
  try {
    mode.mode = mode.info->create({.driver = client.driver,
                                   .pd = *client.pd,
                                   .process = client.process.get(),
                                   .config = stage.config,
                                   .slots = static_cast<std::uint32_t>(mode.slot_taken.size()),
                                   .max_transfer = mode.max_transfer,
                                   .max_chunks = mode.max_chunks,
                                   .endpoints = client.endpoints});
  } catch (const InputError& error) {
    return {Errno::enomem, error.what()};  // Earlier steps may have used up the tables on purpose.
  }
  stage.modes.push_back(mode.mode.get());
  const ModeInfo& info = *made.emplace<ModeObject>(std::move(mode)).info;
  return {status_ok, was_given_hardware_for(stage.config, info) ? "what-if" : ""};
}

Ending do_expose(Stage& stage, const Step& step, Object& made) {
  Party& client = stage.client;
  auto& mode = stage.get<ModeObject>(step.objects[0]);
  const auto& memory = stage.get<Memory>(step.objects[1]);
  if (stage.disconnected) return status_disconnected;
  const auto slot = static_cast<std::uint32_t>(
      std::find(mode.slot_taken.begin(), mode.slot_taken.end(), false) - mode.slot_taken.begin());
  if (slot == mode.slot_taken.size())
    return {Errno::ebusy, "every slot of the mode holds a request; see slots="};
  if (memory.length > mode.max_transfer)
    return {status_too_big, fmt::format("max_transfer= is {}", human_size(mode.max_transfer))};

  const bool peer_writes = has_any(step.rights(Access::remote_write), Access::remote_write);
  const Buffer buffer{memory.address, memory.length, memory.pieces,
                      peer_writes ? Direction::read : Direction::write};
  if (const std::uint64_t reach = mode.mode->reach(buffer, mode.max_chunks); reach < memory.length) {
    return {status_too_big, fmt::format("one request carries only its first {}", human_size(reach))};
  }
  Result<std::vector<Extent>> pages = client.resident(memory, TouchKind::load);
  if (!pages) return pages.error();

  auto& request = made.emplace<RequestObject>();
  request.exposure = {.buffer = buffer, .endpoint = &client.endpoint, .slot = slot};
  if (!mode.mode->expose(request.exposure)) {
    made.emplace<std::monostate>();
    return stage.out_of_room();
  }
  mode.slot_taken[slot] = true;
  request.mode = &mode;
  request.memory = &memory;
  request.chunks = request.exposure.chunks;
  request.message = {mode.messages[slot].address(), memory.length};
  request.io = IoId{++stage.shares};
  client.platform.probe().count(Counter::requests);
  client.platform.probe().count(Counter::chunks, request.chunks.size());
  std::vector<Extent> scratch;
  report_shares(client.platform.probe(), request.io, request.exposure, *pages, scratch);
  if (client.process && request.exposure.staging.empty()) {
    for (const Chunk& chunk : request.chunks) stage.shared_addresses->add(request.io, chunk);
  }
  if (request.chunks.empty() && !peer_writes) copy_message(client, request, true);

  // The message that gives the peer these keys would follow the mode's binds on the send queue.
  client.endpoint.drain();
  return advertised(request);
}

Ending do_prefetch(Stage& stage, const Step& step, Object& /*made*/) {
  const auto& memory = stage.get<Memory>(step.objects[0]);
  bool taken = false;
  for (Mode* mode : stage.modes) {
    const Errno error = mode->prefetch({memory.address, memory.length});
    if (error == Errno::enosys) continue;
    if (error != Errno::ok) return error;
    taken = true;
  }
  return taken ? Ending{} : Ending{Errno::enosys, "it needs 'NAME = mode odp' before it"};
}

Ending do_withdraw(Stage& stage, const Step& step, Object& /*made*/) {
  auto& request = stage.get<RequestObject>(step.objects[0]);
  if (request.mode == nullptr) return {Errno::einval, "the request has ended already"};
  if (stage.disconnected)
    return {status_disconnected, "no reply can arrive; abort the request, or reconnect"};
  Ending ending = request.exposure.wants_remote_invalidate ? invalidate_remotely(stage, request) : Ending{};
  if (ending.ok()) stage.on_client([&] { ending = end_request(stage, request, Outcome::replied); });
  return ending;
}

Ending do_abort(Stage& stage, const Step& step, Object& /*made*/) {
  auto& request = stage.get<RequestObject>(step.objects[0]);
  if (request.mode == nullptr) return {Errno::einval, "the request has ended already"};
  return end_request(stage, request, Outcome::aborted);
}

}  // namespace hcasim::script
