#include "testbench/protocol/responder.hpp"

#include "testbench/protocol/shares.hpp"

namespace hcasim {

Responder::Responder(Side& side, std::uint32_t slot, std::uint32_t first_reply_buffer, Verifier* verifier)
    : side_(side),
      platform_(side.platform),
      first_reply_buffer_(first_reply_buffer),
      verifier_(verifier),
      max_gather_(std::min<std::uint32_t>(responder_max_gather, side.driver.device().limits.max_sge)),
      exposure_{.slot = slot} {}

void Responder::begin(const Message& request, TransferId transfer, bool is_last) {
  request_ = request;
  side_.connections.read_chunks(request, remote_);
  record_ = {transfer, request.header.offset, request.header.length, is_last, request.arrived};
  record_.failed = request.header.failed;
  replied_ = false;
  reply_data_ = 0;
  exposure_.endpoint = &side_.connections.endpoint(request.connection);
  exposure_.copy_lock = side_.connections.copy_lock(request.connection);
}

void Responder::move_inline() {
  const MessageHeader& header = request_.header;
  if (sends()) reply_data_ = header.length;
  if (verifier_ != nullptr && sends()) {
    const Extent data = side_.connections.outgoing_data(request_.connection,
                                                        first_reply_buffer_ + header.slot, header.length);
    verifier_->fill(platform_, {&data, 1}, record_.transfer, header.offset);
  } else if (verifier_ != nullptr) {
    const Extent data = side_.connections.data_of(request_);
    verifier_->check(platform_, {&data, 1}, record_.transfer, header.offset);
  }
  side_.charge_copy(request_.connection, header.length);
  record_.transfer_began = platform_.now();
}

void Responder::move_registered(const Event& buffer, const Chunk& local) {
  const std::uint32_t offset = request_.header.offset;
  if (verifier_ != nullptr) side_.memory.describe(buffer, offset, local.length, buffer.direction, extents_);
  plan_rdma({&local, 1}, 0);
  record_.transfer_began = platform_.now();
  if (!sends()) {
    AuditListener* audit = side_.opens_sinks() ? platform_.probe().audit() : nullptr;
    const IoId audited = audit != nullptr ? side_.next_io_id() : IoId::none;
    if (audit != nullptr) audit->on_share_of_standing_key(audited, local.key, local.length);
    post_and_wait();
    record_.transfer_ended = platform_.now();
    if (audit != nullptr) audit->on_return(audited, platform_.now());
  }
  if (verifier_ == nullptr) return;
  if (sends()) {
    verifier_->fill(platform_, extents_, record_.transfer, offset);
  } else {
    verifier_->check(platform_, extents_, record_.transfer, offset);
  }
  verifier_->forget_later(platform_, extents_, record_.transfer, offset);
}

void Responder::move_through_mode(const Event& buffer) {
  const MessageHeader& header = request_.header;
  if (!side_.memory.acquire(buffer, header.offset, header.length)) return fail();
  for (std::uint32_t done = 0; done < header.length && !record_.failed;) done += move_part(buffer, done);
  side_.memory.release(buffer, header.offset, header.length);
}

/// Returns how much it moved.
std::uint32_t Responder::move_part(const Event& buffer, std::uint32_t skip) {
  Mode& mode = *side_.local_mode();
  const std::uint64_t position = std::uint64_t{request_.header.offset} + skip;
  const std::uint32_t length =
      side_.prepare(exposure_, &mode, buffer, position, request_.header.length - skip, extents_);
  if (verifier_ != nullptr && sends()) verifier_->fill(platform_, extents_, record_.transfer, position);
  platform_.settle();
  if (!side_.expose(mode, exposure_)) {
    fail();
    return 0;
  }

  const bool copies = exposure_.chunks.empty();
  const Chunk bounce_chunk = copies ? bounce_buffer(length) : Chunk{};
  const Extent bounce{bounce_.address(), length};
  if (copies && sends()) side_.copy(request_.connection, extents_, {&bounce, 1}, length);
  const IoId audited = side_.next_io_id();
  report_shares(platform_.probe(), audited, exposure_, extents_, scratch_);
  if (copies && bounce_sink_ && !sends()) platform_.probe().share(audited, bounce_chunk.key, {&bounce, 1});
  plan_rdma(copies ? std::span(&bounce_chunk, 1) : exposure_.chunks, skip);
  if (exposure_.wants_remote_invalidate && side_.opens_sinks() && !sends()) invalidate_by_read();
  if (skip == 0) record_.transfer_began = platform_.now();

  if (sends() && skip + length == request_.header.length) add_reply();
  post_and_wait();
  record_.transfer_ended = platform_.now();

  mode.on_reply(exposure_);
  side_.withdraw(mode, exposure_);
  platform_.probe().returned(audited, platform_.now());
  if (copies && !sends()) side_.copy(request_.connection, {&bounce, 1}, extents_, length);
  if (verifier_ != nullptr) {
    if (!sends()) verifier_->check(platform_, extents_, record_.transfer, position);
    verifier_->forget(platform_, extents_, record_.transfer);
  }
  return length;
}

void Responder::fail() {
  record_.failed = true;
  failure_cause_ = platform_.probe().last_limit();
}

Chunk Responder::bounce_buffer(std::uint32_t length) {
  if (bounce_.extent().length < length) {
    if (bounce_sink_) bounce_sink_.remove();
    bounce_ = side_.driver.frames().allocate_dma(length);
    if (!bounce_) throw InputError({"host.memory"}, "the server has no room for its bounce buffers");
    if (side_.opens_sinks())
      bounce_sink_ =
          needed(install_sink_region(side_.driver, side_.pd->number(), bounce_.extent()), "a bounce buffer");
  }
  const Key key = bounce_sink_ && !sends() ? bounce_sink_.key() : side_.connections.local_key();
  return {key, {bounce_.address().value}, length};
}

/// The last read into the first chunk ends its key.
void Responder::invalidate_by_read() {
  const auto last = std::find_if(wqes_.rbegin(), wqes_.rend(), [&](const SendRequest& read) {
    return read.gather.front().key == exposure_.chunks.front().key;
  });
  last->invalidates_sink = exposure_.invalidated = true;
}

/// One RDMA for each of the requester's chunks, or more where the local side has too many pieces for one.
void Responder::plan_rdma(std::span<const Chunk> local, std::uint32_t skip) {
  gather_.clear();
  gather_.reserve(local.size() + remote_.size());  // The WQEs point into it.
  const std::uint32_t max_gather = side_.opens_sinks() && !sends() ? 1 : max_gather_;
  std::uint32_t local_used = 0;
  for (const Chunk& remote : remote_) {
    std::uint32_t done = std::min(skip, remote.length);
    skip -= done;
    while (done < remote.length && !local.empty()) {
      SendRequest& wqe = wqes_.emplace_back();
      wqe.opcode = sends() ? WqeOpcode::rdma_write : WqeOpcode::rdma_read;
      wqe.key = remote.key;
      wqe.address = remote.iova + done;
      const std::size_t first = gather_.size();
      while (done < remote.length && !local.empty() && gather_.size() - first < max_gather) {
        const std::uint32_t bytes = std::min(remote.length - done, local.front().length - local_used);
        gather_.push_back({local.front().key, local.front().iova + local_used, bytes});
        done += bytes;
        local_used += bytes;
        if (local_used == local.front().length) {
          local = local.subspan(1);
          local_used = 0;
        }
      }
      wqe.gather = std::span(gather_).subspan(first);
    }
  }
}

void Responder::post_and_wait() {
  wqes_.back().signalled = true;
  const Ticket posted = exposure_.endpoint->post(wqes_);
  wqes_.clear();
  if (!exposure_.endpoint->wait(posted)) throw SimulationError("an RDMA of the server's failed");
}

void Responder::add_reply() {
  platform_.settle();
  side_.connections.repost(request_);
  platform_.probe().served(record_);
  MessageHeader header = request_.header;
  header.kind = MessageKind::reply;
  header.failed = record_.failed;
  reply_message_ = side_.connections.compose(request_.connection, first_reply_buffer_ + header.slot, header,
                                             {}, reply_data_);
  SendRequest& wqe = wqes_.emplace_back();
  wqe.gather = {&reply_message_, 1};
  if (header.wants_invalidate) {
    wqe.opcode = WqeOpcode::send_invalidate;
    wqe.key = remote_.front().key;
  }
  replied_ = true;
}

void Responder::reply() {
  if (replied_) return;
  add_reply();
  exposure_.endpoint->post_or_queue(wqes_);
  wqes_.clear();
}

}  // namespace hcasim
