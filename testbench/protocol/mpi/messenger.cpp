#include "testbench/protocol/mpi/messenger.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "base/quantity.hpp"

namespace hcasim {
namespace {

/// A connection's outgoing buffers come in three groups of `protocol.slots`, and one more for credits.
enum class BufferGroup : std::uint8_t { requests, replies, notices, credit };

std::uint32_t first_buffer(const ProtocolParams& protocol, BufferGroup group) {
  return static_cast<std::uint32_t>(group) * protocol.slots;
}

std::uint32_t credits_in_a_message(const ProtocolParams& protocol) { return (protocol.slots + 1) / 2; }

IoRecord record_of(const Messenger::Posting& posting) {
  return {IoId::none, posting.buffer.stream, posting.buffer.direction, posting.buffer.size, posting.posted};
}

/// Removes and returns the oldest entry with that key.
template <typename Map>
std::optional<typename Map::mapped_type> take_oldest(Map& map, const typename Map::key_type& key) {
  const auto found = map.lower_bound(key);
  if (found == map.end() || found->first != key) return std::nullopt;
  return std::move(map.extract(found).mapped());
}

}  // namespace

ConnectionShape Messenger::shape_for(const RunParams& params, const ModeInfo& mode,
                                     std::uint32_t inline_capacity, std::uint32_t peers) {
  constexpr std::uint32_t most_credit_messages = 2;
  const ProtocolParams& protocol = params.protocol;
  const std::uint32_t buffers = first_buffer(protocol, BufferGroup::credit);
  return {.count = peers,
          .send_depth = buffers + protocol.slots * mode.wqes_per_chunk +
                        2 * params.server.threads * protocol.max_chunks,
          .max_gather = responder_max_gather,
          .inline_capacity = inline_capacity,
          .outgoing = buffers + 1,
          .incoming = buffers + most_credit_messages,
          .one_copy_lock = true};
}

Messenger::Messenger(Side& side, Rank rank, std::span<const Rank> peers, const ServerParams& sending,
                     Instruments instruments, EndHandler on_end)
    : side_(side),
      platform_(side.platform),
      rank_(rank),
      peers_(peers.begin(), peers.end()),
      serve_cost_(sending.read_cost),
      verifier_(instruments.verifier),
      on_end_(std::move(on_end)),
      requester_(side, fmt::format("rank {} request", rank), Requester::Slots::shared, instruments,
                 [this](const Requester::Io& io) { end_receive(io); }),
      calling_(platform_, "MPI call", 1, [this](std::uint32_t /*thread*/) { return make_call(); }),
      arriving_(platform_, "MPI matching", 1, [this](std::uint32_t /*thread*/) { return take_arrival(); }),
      serving_(platform_, "MPI send", sending.threads,
               [this](std::uint32_t thread) { return serve_request(thread); }) {
  for (std::size_t i = 0; i < peers.size(); ++i) credits_.emplace_back(platform_, side.protocol.slots);
  if (side.protocol.polled) {
    for (Workers* threads : {&requester_.threads(), &calling_, &arriving_, &serving_}) threads->make_tasks();
  }
  side.connections.on_message([this](const Message& message) { on_message(message); });
}

std::uint32_t Messenger::connection_to(Rank peer) const {
  const auto found = std::lower_bound(peers_.begin(), peers_.end(), peer);
  invariant(found != peers_.end() && *found == peer, "a rank has no connection to its peer");
  return static_cast<std::uint32_t>(found - peers_.begin());
}

void Messenger::post(Posting&& posting) {
  calls_.push_back(std::move(posting));
  calling_.wake_one();
}

void Messenger::on_message(const Message& message) {
  switch (message.header.kind) {
    case MessageKind::request:
      requests_.push(message);
      serving_.wake_one();
      break;
    case MessageKind::reply:
      requester_.on_reply(message);
      break;
    case MessageKind::eager:
    case MessageKind::ready_to_send:
      arrivals_.push(message);
      arriving_.wake_one();
      break;
    case MessageKind::credit:
      side_.connections.repost(message);
      credits_[message.connection].free.release(credits_in_a_message(side_.protocol));
      break;
  }
}

// One thread makes the calls, so messages leave and receives are matched in the order of their posting.
bool Messenger::make_call() {
  if (calls_.empty()) return false;
  Posting posting = std::move(calls_.front());
  calls_.pop_front();
  if (posting.buffer.direction == Direction::write) {
    send(posting);
  } else {
    receive(posting);
  }
  return true;
}

void Messenger::send(Posting& posting) {
  const ProtocolParams& protocol = side_.protocol;
  const std::uint32_t connection = connection_to(posting.peer);
  Credits& credits = credits_[connection];
  credits.free.acquire(1, "credits from another rank");
  const std::uint32_t buffer = first_buffer(protocol, BufferGroup::notices) + credits.next_buffer;
  credits.next_buffer = (credits.next_buffer + 1) % protocol.slots;

  PhaseEnds phases;
  phases.set(Phase::queue, platform_.now());
  side_.run_software(protocol.io_cost + protocol.request_cost);
  phases.set(Phase::client, platform_.now());

  const std::uint64_t size = posting.buffer.size;
  const bool eager = size <= std::min(protocol.inline_limit, protocol.max_transfer);
  MessageHeader header{.kind = eager ? MessageKind::eager : MessageKind::ready_to_send,
                       .io = ++messages_sent_,
                       .io_size = size,
                       .length = eager ? static_cast<std::uint32_t>(size) : 0,
                       .subject = posting.match};
  const TransferId transfer = transfer_id(rank_, header.io);
  if (eager && size != 0) {
    header.failed = !touch_buffer(posting.buffer);
    const Extent data = side_.connections.outgoing_data(connection, buffer, header.length);
    if (verifier_ != nullptr) verifier_->fill(platform_, {&data, 1}, transfer, 0);
    side_.charge_copy(connection, size);
    platform_.probe().count(Counter::inline_requests);
  }
  phases.set(Phase::registration, platform_.now());
  platform_.settle();
  side_.connections.send(connection,
                         side_.connections.compose(connection, buffer, header, {}, header.length));
  phases.set(Phase::request, platform_.now());

  IoRecord record = record_of(posting);
  record.failed = header.failed;
  if (eager) return end(posting, record, phases);
  occupy(transfer, posting.buffer);
  announced_.emplace(header.io, Rendezvous{std::move(posting), record});
}

void Messenger::receive(Posting& posting) {
  const Channel channel{connection_to(posting.peer), posting.match};
  if (const std::optional<Message> message = take_oldest(unexpected_, channel)) {
    deliver(posting, *message);
  } else {
    expected_.emplace(channel, std::move(posting));
  }
}

bool Messenger::take_arrival() {
  if (arrivals_.empty()) return false;
  const Message message = arrivals_.front();
  arrivals_.pop();
  const Extent data = side_.connections.data_of(message);
  if (verifier_ != nullptr)
    verifier_->check(platform_, {&data, 1}, transfer_id(peers_[message.connection], message.header.io), 0);

  const Channel channel{message.connection, message.header.subject};
  if (std::optional<Posting> receive = take_oldest(expected_, channel)) {
    deliver(*receive, message);
  } else {
    // Its data is put aside, so that it holds no message buffer, and is copied again once it is asked for.
    unexpected_.emplace(channel, message);
    if (data.length != 0) side_.charge_copy(message.connection, data.length);
  }
  side_.connections.repost(message);
  return_credit(message.connection);
  return true;
}

void Messenger::deliver(Posting& receive, const Message& message) {
  const MessageHeader& header = message.header;
  IoRecord record = record_of(receive);
  if (header.io_size > receive.buffer.size && !receive.of_collective && first_overrun_.empty())
    first_overrun_ = fmt::format("rank {} sends {} to a receive of {} on rank {}", receive.peer,
                                 human_size(header.io_size), human_size(receive.buffer.size), rank_);
  receive.buffer.size = header.io_size;
  if (header.kind == MessageKind::ready_to_send) {
    record.io = side_.next_io_id();
    const TransferId transfer = transfer_id(receive.peer, header.io);
    occupy(transfer, receive.buffer);
    requester_.start(
        {std::move(receive.buffer), record, transfer, receive.match, message.connection, receive.cookie});
    return;
  }
  PhaseEnds phases;
  phases.set(Phase::queue, platform_.now());
  side_.run_software(side_.protocol.io_cost + side_.protocol.reply_cost);
  phases.set(Phase::client, platform_.now());
  if (header.length != 0) {
    record.failed = !touch_buffer(receive.buffer) || header.failed;
    side_.charge_copy(message.connection, header.length);
  }
  end(receive, record, phases);
}

/// Makes a buffer present for a copy, with the page faults that this takes. False if memory has run out.
bool Messenger::touch_buffer(const Event& buffer) {
  if (!side_.memory.acquire(buffer, 0, buffer.size)) {
    failure_cause_ = platform_.probe().last_limit();
    return false;
  }
  std::vector<Extent> extents;
  side_.memory.describe(buffer, 0, buffer.size, buffer.direction, extents);
  side_.memory.release(buffer, 0, buffer.size);
  if (buffer.remap_after) side_.memory.renew(buffer);
  return true;
}

void Messenger::return_credit(std::uint32_t connection) {
  std::uint32_t& owed = credits_[connection].to_return;
  if (++owed < credits_in_a_message(side_.protocol)) return;
  owed = 0;
  platform_.settle();
  const std::uint32_t buffer = first_buffer(side_.protocol, BufferGroup::credit);
  side_.connections.send(connection,
                         side_.connections.compose(connection, buffer, {.kind = MessageKind::credit}, {}, 0));
}

bool Messenger::serve_request(std::uint32_t thread) {
  if (requests_.empty()) return false;
  const Message request = requests_.front();
  requests_.pop();
  const MessageHeader& header = request.header;
  const TransferId transfer = transfer_id(rank_, header.io);
  Rendezvous& rendezvous = announced_.at(header.io);
  rendezvous.bytes_begun += header.length;
  while (responders_.size() <= thread) {
    responders_.emplace_back(side_, requester_.slots() + responders_.size(),
                             first_buffer(side_.protocol, BufferGroup::replies), verifier_);
  }
  Responder& responder = responders_[thread];
  responder.begin(request, transfer, rendezvous.bytes_begun == header.io_size);
  side_.run_software(serve_cost_);
  if (header.chunks != 0) {
    responder.move_through_mode(rendezvous.send.buffer);
  } else if (!header.failed) {
    responder.move_inline();
  }
  responder.reply();

  rendezvous.record.failed |= responder.record().failed;
  rendezvous.bytes_ended += header.length;
  if (rendezvous.bytes_ended != header.io_size) return true;
  const Rendezvous sent = std::move(announced_.extract(header.io).mapped());
  PhaseEnds phases;
  phases.set(Phase::queue, request.arrived);
  phases.set(Phase::registration, responder.record().transfer_began);
  phases.set(Phase::transfer, responder.record().transfer_ended);
  if (verifier_ != nullptr) verifier_->vacate(transfer, rank_);
  if (sent.send.buffer.remap_after) side_.memory.renew(sent.send.buffer);
  end(sent.send, sent.record, phases);
  return true;
}

void Messenger::end(const Posting& posting, IoRecord record, const PhaseEnds& phases) {
  platform_.settle();
  phases.write_to(record, platform_.now());
  on_end_(posting.cookie, record);
}

void Messenger::end_receive(const Requester::Io& io) {
  if (verifier_ != nullptr) {
    verifier_->vacate(io.transfer, rank_);
    verifier_->close(io.transfer);
  }
  platform_.settle();
  on_end_(io.cookie, io.record);
}

void Messenger::occupy(TransferId transfer, const Event& buffer) const {
  if (verifier_ != nullptr)
    verifier_->occupy(transfer, {rank_, side_.memory.named_start(buffer), buffer.size});
}

std::string Messenger::failure_cause() const {
  for (const Responder& responder : responders_) {
    if (!responder.failure_cause().empty()) return responder.failure_cause();
  }
  return failure_cause_.empty() ? requester_.failure_cause() : failure_cause_;
}

std::vector<const Messenger::Posting*> Messenger::unmatched() const {
  std::vector<const Posting*> postings;
  for (const auto& [channel, posting] : expected_) postings.push_back(&posting);
  for (const auto& [number, rendezvous] : announced_) {
    if (rendezvous.bytes_begun == 0) postings.push_back(&rendezvous.send);
  }
  std::stable_sort(postings.begin(), postings.end(),
                   [](const Posting* a, const Posting* b) { return a->posted < b->posted; });
  return postings;
}

}  // namespace hcasim
