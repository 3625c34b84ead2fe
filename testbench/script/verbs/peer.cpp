// What the other end of the connection does.

#include <algorithm>

#include "testbench/script/verbs/contents.hpp"
#include "testbench/script/verbs/verbs.hpp"

namespace hcasim::script {
namespace {

/// The ranges that the step names. What goes beyond the advertised chunks continues the last of them.
std::vector<Chunk> targets_of(Stage& stage, const Step& step) {
  std::vector<Chunk> chunks = stage.advert(step.objects[0]).chunks;
  const Key key = chunks.front().key;
  if (step[Field::at]) chunks = chunks_at(key, stage.get<Memory>(step.value(Field::at)));
  if (step[Field::address]) chunks = {{key, {step.value(Field::address)}}};

  std::vector<Chunk> targets;
  std::uint32_t offset = step.value32(Field::offset);
  std::uint32_t rest = step.value32(Field::length);
  for (const Chunk& chunk : chunks) {
    const std::uint32_t room = &chunk == &chunks.back() ? offset + rest : chunk.length;
    const std::uint32_t skipped = std::min(offset, room);
    const std::uint32_t taken = std::min(rest, room - skipped);
    if (taken > 0) targets.push_back({chunk.key, chunk.iova + skipped, taken});
    offset -= skipped;
    rest -= taken;
  }
  return targets;
}

Ending transfer_by_rdma(Stage& stage, const Step& step, Extent own) {
  const std::vector<Chunk> targets = targets_of(stage, step);
  const Extent whole = own;
  std::vector<Chunk> locals;
  locals.reserve(targets.size());
  std::vector<SendRequest> requests;
  for (const Chunk& target : targets) {
    locals.push_back(stage.peer.local({own.address, target.length}));
    own.address += target.length;
    requests.push_back({.opcode = step.verb == Verb::peer_read ? WqeOpcode::rdma_read : WqeOpcode::rdma_write,
                        .gather = {&locals.back(), 1},
                        .key = target.key,
                        .address = target.iova});
  }
  Ending ending;
  stage.on_peer([&] {
    Driver& driver = stage.peer.driver;
    MptSlot sink;
    if (step.verb == Verb::peer_read && driver.device().limits.iwarp) {
      Result<MptSlot> installed = install_sink_region(driver, stage.peer.pd->number(), whole);
      if (!installed) throw InputError({}, "the peer's MPT has no room for the sink of a read");
      sink = *std::move(installed);
      for (Chunk& local : locals) local.key = sink.key();
    }
    ending = stage.execute(stage.peer, requests);
    if (sink) sink.remove();
  });
  return ending;
}

/// For a request that names no chunks.
Ending transfer_by_message(Stage& stage, const Step& step, Extent own) {
  const auto& request = stage.get<RequestObject>(step.objects[0]);
  const bool writes = step.verb == Verb::peer_write;
  const bool as_requested = writes == (request.exposure.buffer.direction == Direction::read) &&
                            !step[Field::at] && !step[Field::address] &&
                            step.value(Field::offset) + own.length <= request.message.length;
  if (request.mode == nullptr || !as_requested)
    return {status_no_key, "the peer can only do its part of an open request"};

  const Chunk clients = stage.client.local({request.message.address + step.value(Field::offset), own.length});
  const Chunk peers = stage.peer.local(own);
  const SendRequest send{.opcode = WqeOpcode::send, .gather = {writes ? &peers : &clients, 1}};
  Ending ending;
  if (writes) {
    stage.on_client([&] { stage.client.endpoint.post_receive(0, clients); });
    stage.on_peer([&] { ending = stage.execute(stage.peer, {&send, 1}); });
  } else {
    stage.on_peer([&] { stage.peer.endpoint.post_receive(0, peers); });
    stage.on_client([&] { ending = stage.execute(stage.client, {&send, 1}); });
  }
  return ending;
}

}  // namespace

std::vector<Chunk> chunks_at(Key key, const Memory& memory) {
  if (memory.pieces.empty()) return {{key, memory.address, static_cast<std::uint32_t>(memory.length)}};
  std::vector<Chunk> chunks;
  chunks.reserve(memory.pieces.size());
  for (const Extent& piece : memory.pieces)
    chunks.push_back({key, {piece.address.value}, static_cast<std::uint32_t>(piece.length)});
  return chunks;
}

Ending do_key(Stage& /*stage*/, const Step& step, Object& made) {
  made = Advert{{{Key{step.value32(Field::number)}}}};
  return {};
}

Ending do_peer_access(Stage& stage, const Step& step, Object& made) {
  if (stage.disconnected) return {status_disconnected, "an error has ended the connection; reconnect first"};
  const std::uint64_t length = step.value(Field::length);
  const std::vector<Extent> own = stage.peer.allocate(std::array{Extent{{}, length}}, true);
  if (own.empty()) return {Errno::enomem, "the peer's host.memory is too small"};
  stage.on_peer([&] { stage.peer.driver.dma().map(own); });
  if (step.verb == Verb::peer_write) fill_extents(stage.peer.platform, own, step.value(Field::byte));

  Ending ending = stage.advert(step.objects[0]).chunks.empty() ? transfer_by_message(stage, step, own.front())
                                                               : transfer_by_rdma(stage, step, own.front());
  if (ending.ok() && step.verb == Verb::peer_read)
    ending.detail = contents_of(stage, made.emplace<Memory>(Memory{{}, length, own, true})).text();
  return ending;
}

Ending do_reconnect(Stage& stage, const Step& /*step*/, Object& /*made*/) {
  stage.on_client([&] { stage.client.endpoint.connect(stage.peer.endpoint.number()); });
  stage.on_peer([&] { stage.peer.endpoint.connect(stage.client.endpoint.number()); });
  stage.disconnected = false;
  return {};
}

}  // namespace hcasim::script
