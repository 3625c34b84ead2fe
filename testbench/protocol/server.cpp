#include "testbench/protocol/server.hpp"

namespace hcasim {

ConnectionShape Server::shape_for(const RunParams& params, std::uint32_t inline_capacity) {
  const ProtocolParams& protocol = params.protocol;
  return {.count = params.cluster.clients * protocol.connections,
          .send_depth = (protocol.slots + 1) * 2 * (protocol.max_chunks + 2),
          .max_gather = responder_max_gather,
          .inline_capacity = inline_capacity,
          .outgoing = protocol.slots,
          .incoming = protocol.slots,
          .shared_incoming = params.server.shared_receives};
}

Server::Server(Side& side, const ServerData& data, const ServerParams& params, Verifier* verifier)
    : side_(side),
      platform_(side.platform),
      data_(data),
      params_(params),
      verifier_(verifier),
      threads_(platform_, "service", params.threads,
               [this](std::uint32_t thread) { return serve_next(thread); }),
      application_(side, {}),
      write_lock_(platform_, 1) {
  side.connections.on_message([this](const Message& request) {
    arrived_.push(request);
    threads_.wake_one();
  });
}

void Server::mirror(std::uint32_t client, Event call) {
  if (!application_.acts_on(call.kind)) return;
  call.process = data_.mirror_of(client, call.process);
  application_.submit(call);
}

std::string Server::failure_cause() const {
  for (const Responder& responder : responders_) {
    if (!responder.failure_cause().empty()) return responder.failure_cause();
  }
  return {};
}

bool Server::serve_next(std::uint32_t thread) {
  if (arrived_.empty()) return false;
  const Message request = arrived_.front();
  arrived_.pop();
  const MessageHeader& header = request.header;
  const std::uint32_t client = request.connection / side_.protocol.connections;
  const TransferId transfer = transfer_id(client, header.io);
  SplitIo* split = nullptr;
  if (header.length != header.io_size) {
    split = &split_ios_.try_emplace(transfer, platform_).first->second;
    split->bytes_begun += header.length;
  }
  while (responders_.size() <= thread) responders_.emplace_back(side_, responders_.size(), 0, verifier_);
  Responder& responder = responders_[thread];
  responder.begin(request, transfer, split == nullptr || split->bytes_begun == header.io_size);

  const Event buffer = data_.buffer_for(client, header);
  if (!header.failed && header.direction == Direction::read) {
    side_.run_software(params_.read_cost);
    move_data(responder, client, buffer, header);
  } else if (!header.failed) {
    SplitIo* locked = params_.one_write_per_file ? split : nullptr;
    if (locked != nullptr) locked->file_lock.acquire(1, "an earlier write to the same file");
    move_data(responder, client, buffer, header);
    store_write(locked);
  }
  responder.reply();

  if (split != nullptr) {
    split->bytes_ended += header.length;
    if (split->bytes_ended != header.io_size) return true;
    split_ios_.erase(transfer);
  }
  if (header.remap_after && header.chunks != 0) side_.memory.renew(buffer);
  return true;
}

void Server::move_data(Responder& responder, std::uint32_t client, const Event& buffer,
                       const MessageHeader& request) const {
  if (request.chunks == 0) {
    responder.move_inline();
  } else if (const std::optional<Chunk> registered = data_.registered_chunk(client, buffer, request)) {
    responder.move_registered(buffer, *registered);
  } else {
    responder.move_through_mode(buffer);
  }
}

/// `locked` is the I/O whose file lock the thread holds, if any.
void Server::store_write(SplitIo* locked) {
  side_.run_software(params_.write_cost);
  if (params_.serial_write_cost != Time{}) {
    platform_.settle();
    const Turn turn(write_lock_, "the server's write lock");
    side_.run_software(params_.serial_write_cost);
    platform_.settle();
    write_lock_held_ += side_.software_time(params_.serial_write_cost);
  }
  if (locked == nullptr) return;
  platform_.settle();
  locked->file_lock.release(1);
}

}  // namespace hcasim
