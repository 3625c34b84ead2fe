#include "testbench/protocol/server.hpp"

#include "testbench/protocol/shares.hpp"

namespace hcasim {

Server::Server(Side& side, const RunParams& params, std::vector<Request>& requests, Verifier* verifier)
    : side_(side),
      platform_(side.platform),
      params_(params),
      requests_(requests),
      verifier_(verifier),
      max_gather_(std::min<std::uint32_t>(server_max_gather, side.driver.device().limits.max_sge)),
      state_(params.server.threads),
      threads_(platform_, "service", params.server.threads,
               [this](std::uint32_t number) { return serve_next(number); }),
      application_(side, {}),
      serial_lock_(platform_, 1) {
  side.on_message([this](std::uint32_t buffer, const Completion& message) {
    Request& request = requests_[message.immediate];
    request.request_buffer = buffer;
    request.end(Phase::request, platform_.now());
    arrived_.push(&request);
    threads_.wake_one();
  });
}

void Server::mirror(const Event& call) {
  if (side_.mode && application_.acts_on(call.kind)) application_.submit(call);
}

bool Server::serve_next(std::uint32_t number) {
  if (arrived_.empty()) return false;
  Request& request = *arrived_.front();
  arrived_.pop();
  Worker& worker = state_[number];
  worker.exposure.slot = number;
  worker.exposure.endpoint = &side_.endpoint(request.connection);
  worker.exposure.copy_lock = side_.copy_lock(request.connection);

  if (request.is_read()) {
    platform_.spend(params_.server.read_cost);
  } else if (params_.server.one_write_per_file) {
    request.io->file_lock.acquire(1, "an earlier write to the same file");
  }
  if (request.is_inline()) {
    serve_inline(request, worker);
  } else if (side_.mode) {
    serve_through_mode(request, worker);
  } else {
    serve_from_pool(request, worker);
  }
  return true;
}

/// Each slot has its own part of the memory that was registered once.
Extent Server::pool_buffer(const Request& request) const {
  const std::uint64_t half = platform_.memory_map().kernel_buffers().length;
  const std::uint64_t stride = std::min<std::uint64_t>(params_.protocol.max_transfer, half);
  return {{half + request.exposure.slot % (half / stride) * stride}, request.length};
}

Extent Server::bounce_buffer(Worker& worker, std::uint32_t length) const {
  if (worker.bounce.extent().length < length) worker.bounce = side_.driver.frames().allocate_dma(length);
  if (!worker.bounce) throw InputError({"host.memory"}, "the server has no room for its bounce buffers");
  return {worker.bounce.address(), length};
}

void Server::serve_inline(Request& request, Worker& worker) {
  const Extent data = request.is_read() ? side_.outgoing_data(request.exposure.slot, request.length)
                                        : side_.incoming_data(request.request_buffer, request.length);
  if (verifier_ != nullptr)
    request.is_read() ? verifier_->fill(platform_, {&data, 1}, request)
                      : verifier_->check(platform_, {&data, 1}, request);
  charge_copy(side_.driver, side_.copy_lock(request.connection), request.length);
  request.end(Phase::server, platform_.now());
  request.end(Phase::transfer, platform_.now());
  send_reply(request, worker);
}

void Server::serve_from_pool(Request& request, Worker& worker) {
  const Extent buffer = pool_buffer(request);
  const Chunk local{side_.local_key(), {buffer.address.value}, request.length};
  plan_rdma(request, worker, {&local, 1}, 0);
  request.end(Phase::server, platform_.now());
  if (request.is_read()) {
    if (verifier_ != nullptr) verifier_->fill(platform_, {&buffer, 1}, request);
  } else {
    post_and_wait(worker);
    request.end(Phase::transfer, platform_.now());
    if (verifier_ != nullptr) verifier_->check(platform_, {&buffer, 1}, request);
  }
  send_reply(request, worker);
}

void Server::serve_through_mode(Request& request, Worker& worker) {
  // The reply frees the request, so what is needed after it is copied.
  const Event io = request.io->event;
  const std::uint64_t offset = request.offset;
  const std::uint32_t length = request.length;
  const bool completes_io = (request.io->bytes_served += length) == io.size;

  bool replied = false;
  const bool acquired = side_.memory.acquire(io, offset, length);
  request.failed = !acquired;
  request.end(Phase::server, platform_.now());
  request.end(Phase::transfer, platform_.now());
  for (std::uint32_t done = 0; done < length && !request.failed;)
    done += move_part(request, worker, done, replied);
  if (!replied) send_reply(request, worker);
  if (acquired) side_.memory.release(io, offset, length);
  if (completes_io && io.remap_after) side_.memory.renew(io);
}

/// Registers as much of the server's own buffer as the mode can at once, and moves that. Returns how much.
std::uint32_t Server::move_part(Request& request, Worker& worker, std::uint32_t skip, bool& replied) {
  const bool sends = request.is_read();
  Exposure& exposure = worker.exposure;
  const auto describe = [&](std::uint64_t bytes) {
    begin_exposure(exposure,
                   side_.memory.describe(request.io->event, request.offset + skip, bytes,
                                         sends ? Direction::write : Direction::read, worker.extents));
  };
  describe(request.length - skip);
  const auto length =
      static_cast<std::uint32_t>(side_.mode->reach(exposure.buffer, params_.protocol.max_chunks));
  if (length != exposure.buffer.length) describe(length);
  if (verifier_ != nullptr && sends) verifier_->fill(platform_, worker.extents, request, skip);
  platform_.settle();
  if (!side_.mode->expose(exposure)) {
    request.failed = true;
    return 0;
  }

  const bool copies = exposure.chunks.empty();
  const Extent bounce = copies ? bounce_buffer(worker, length) : Extent{};
  const Chunk bounce_chunk{side_.local_key(), {bounce.address.value}, length};

  if (copies && sends) side_.copy(request.connection, worker.extents, {&bounce, 1}, length);
  const IoId audited{++exposures_};
  report_shares(platform_.probe(), audited, exposure, worker.extents, worker.scratch);
  plan_rdma(request, worker, copies ? std::span(&bounce_chunk, 1) : exposure.chunks, skip);
  if (skip == 0) request.end(Phase::server, platform_.now());

  replied = sends && skip + length == request.length;
  if (replied) add_reply(request, worker);
  post_and_wait(worker);
  if (!sends) request.end(Phase::transfer, platform_.now());

  side_.mode->on_reply(exposure);
  side_.mode->withdraw(exposure, Outcome::replied);
  platform_.probe().returned(audited, platform_.now());
  if (copies && !sends) side_.copy(request.connection, {&bounce, 1}, worker.extents, length);
  if (verifier_ != nullptr && !sends) verifier_->check(platform_, worker.extents, request, skip);
  return length;
}

/// One RDMA for each of the client's chunks, or more where the local side has too many pieces for one.
void Server::plan_rdma(const Request& request, Worker& worker, std::span<const Chunk> local,
                       std::uint32_t skip) {
  worker.gather.clear();
  worker.gather.reserve(local.size() + request.exposure.chunks.size());  // The WQEs point into it.
  std::uint32_t local_used = 0;
  for (const Chunk& remote : request.exposure.chunks) {
    std::uint32_t done = std::min(skip, remote.length);
    skip -= done;
    while (done < remote.length && !local.empty()) {
      SendRequest& wqe = worker.wqes.emplace_back();
      wqe.opcode = request.is_read() ? WqeOpcode::rdma_write : WqeOpcode::rdma_read;
      wqe.key = remote.key;
      wqe.address = remote.iova + done;
      const std::size_t first = worker.gather.size();
      while (done < remote.length && !local.empty() && worker.gather.size() - first < max_gather_) {
        const std::uint32_t bytes = std::min(remote.length - done, local.front().length - local_used);
        worker.gather.push_back({local.front().key, local.front().iova + local_used, bytes});
        done += bytes;
        local_used += bytes;
        if (local_used == local.front().length) local = local.subspan(1), local_used = 0;
      }
      wqe.gather = std::span(worker.gather).subspan(first);
    }
  }
}

void Server::post_and_wait(Worker& worker) {
  Endpoint& endpoint = *worker.exposure.endpoint;
  worker.wqes.back().signalled = true;
  const Ticket posted = endpoint.post(worker.wqes);
  worker.wqes.clear();
  if (!endpoint.wait(posted)) throw SimulationError("an RDMA of the server's failed");
}

void Server::store_write(Request& request) {
  platform_.spend(params_.server.write_cost);
  if (params_.server.serial_write_cost != Time{}) {
    platform_.settle();
    const Turn turn(serial_lock_, "the server's write lock");
    platform_.spend(params_.server.serial_write_cost);
    serial_busy_ += params_.server.serial_write_cost;
    platform_.settle();
  }
  if (!params_.server.one_write_per_file) return;
  platform_.settle();
  request.io->file_lock.release(1);
}

void Server::add_reply(Request& request, Worker& worker) {
  platform_.settle();
  side_.repost(request.request_buffer);
  const std::uint32_t data = request.is_inline() && request.is_read() ? request.length : 0;
  worker.reply = side_.outgoing(request.exposure.slot, params_.protocol.header + data);
  SendRequest& reply = worker.wqes.emplace_back();
  reply.opcode = WqeOpcode::send_immediate;
  reply.immediate = request.exposure.slot;
  reply.gather = {&worker.reply, 1};
  if (request.exposure.wants_remote_invalidate) {
    reply.opcode = WqeOpcode::send_invalidate;
    reply.key = request.exposure.chunks.front().key;
  }
}

void Server::send_reply(Request& request, Worker& worker) {
  if (!request.is_read()) store_write(request);
  add_reply(request, worker);
  side_.endpoint(request.connection).post_or_queue(worker.wqes);
  worker.wqes.clear();
}

}  // namespace hcasim
