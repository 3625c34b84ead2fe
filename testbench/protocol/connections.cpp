#include "testbench/protocol/connections.hpp"

#include <fmt/core.h>

namespace hcasim {

Connections::Connections(ProtectionDomain& pd, const ProtocolParams& protocol, const ConnectionShape& shape)
    : driver_(pd.driver()),
      shape_(shape),
      header_size_(std::max<std::uint32_t>(protocol.header, MessageHeader::size)),
      message_size_(header_size_ +
                    std::max(protocol.max_chunks * chunk_descriptor_size, shape.inline_capacity)),
      stride_(ceil_div(message_size_, min_wqe_stride) * min_wqe_stride),
      local_region_(
          needed(install_physical_region(driver_, pd.number(), Access::local_write), "the message buffers")) {
  if (shape.shared_incoming != 0) {
    srq_ = needed(Srq::create(pd, shape.shared_incoming), "a shared receive queue");
    shared_buffers_ = allocate_buffers(shape.shared_incoming);
    for (std::uint32_t buffer = 0; buffer < shape.shared_incoming; ++buffer) post_receive(0, buffer);
  }
  open_queues(pd, protocol.polled ? ProgressKind::polled : ProgressKind::interrupt);
  const std::uint32_t own_incoming = srq_ ? 0 : shape.incoming;
  for (std::uint32_t connection = 0; connection < shape.count; ++connection) {
    connections_[connection].buffers = allocate_buffers(shape.outgoing + own_incoming);
    for (std::uint32_t buffer = 0; buffer < own_incoming; ++buffer) post_receive(connection, buffer);
    if (protocol.serial_copies && (connection == 0 || !shape.one_copy_lock))
      copy_locks_.emplace_back(driver_.platform());
  }
}

// Many connections get shorter send queues, so that one CQ holds all that they could complete. Beyond some
// hundreds they get further CQs.
void Connections::open_queues(ProtectionDomain& pd, ProgressKind kind) {
  constexpr std::uint32_t shortest_cut = 256;
  constexpr std::uint32_t longest = 4096;
  const DeviceLimits& limits = driver_.device().limits;
  const std::uint32_t cq_size = (1U << limits.log_max_cq_depth) - 1;
  const std::uint32_t cq_share =
      std::max(cq_size / shape_.count, shortest_cut + shape_.incoming) - shape_.incoming;
  const QpCapacity capacity{.send_depth = std::min({shape_.send_depth, cq_share, longest}),
                            .receive_depth = srq_ ? 0 : shape_.incoming,
                            .max_gather = std::min<std::uint32_t>(shape_.max_gather, limits.max_sge),
                            .srq = srq_.get()};
  const std::uint32_t entries_each = capacity.send_depth + shape_.incoming;
  const std::uint32_t on_each_cq = cq_size / entries_each;
  for (std::uint32_t connection = 0; connection < shape_.count; ++connection) {
    if (connection % on_each_cq == 0)
      cqs_.emplace_back(driver_, kind, std::min(on_each_cq, shape_.count - connection) * entries_each);
    Endpoint& endpoint =
        *connections_.emplace_back(Connection{std::make_unique<Endpoint>(cqs_.back(), pd, capacity)})
             .endpoint;
    endpoint.on_receive(
        [this, connection](const Completion& completion) { receive(connection, completion); });
    endpoints_.push_back(&endpoint);
  }
}

DmaMemory Connections::allocate_buffers(std::uint32_t count) const {
  DmaMemory memory = driver_.frames().allocate_dma(count * stride_);
  if (!memory)
    throw InputError({"host.memory"}, "there is not enough memory for the message buffers of all slots");
  return memory;
}

std::uint64_t Connections::message_memory() const {
  return std::uint64_t{message_size_} * (shape_.outgoing + shape_.incoming) * shape_.count;
}

PeerAddress Connections::address_of(std::uint32_t connection, Lid own_lid) const {
  return {own_lid, endpoints_[connection]->number(), driver_.params().mtu, driver_.params().rdma_reads};
}

void Connections::connect(std::uint32_t connection, const PeerAddress& peer) {
  QpAttributes attributes = default_qp_attributes(driver_.params(), peer.qpn);
  attributes.remote_lid = peer.lid;
  attributes.mtu = std::min(attributes.mtu, peer.mtu);
  attributes.requester_reads = std::min(attributes.requester_reads, peer.rdma_reads);
  endpoint(connection).connect(attributes);
}

void Connections::post_receive(std::uint32_t connection, std::uint32_t buffer) {
  const Chunk chunk{local_key(), {incoming_buffer(connection, buffer).value}, message_size_};
  if (srq_) {
    invariant(srq_->post_receive(buffer, chunk) == Errno::ok, "a shared receive queue refused a buffer");
  } else {
    endpoint(connection).post_receive(buffer, chunk);
  }
}

void Connections::receive(std::uint32_t connection, const Completion& completion) const {
  if (!completion.ok()) {
    throw SimulationError(
        fmt::format("a connection entered the error state: a receive ended with syndrome {:#04x}",
                    raw(completion.status)));
  }
  Platform& platform = driver_.platform();
  const auto buffer = static_cast<std::uint32_t>(completion.id);
  Encoded<MessageHeader> header;
  platform.load(incoming_buffer(connection, buffer), header);
  handler_({decode<MessageHeader>(header), connection, buffer,
            completion.opcode == WqeOpcode::send_invalidate, platform.now()});
}

void Connections::read_chunks(const Message& message, std::vector<Chunk>& chunks) const {
  BusAddress place = incoming_buffer(message.connection, message.buffer) + MessageHeader::size;
  chunks.resize(message.header.chunks);
  for (Chunk& chunk : chunks) {
    Encoded<DataSegment> bytes;
    driver_.platform().load(place, bytes);
    const auto segment = decode<DataSegment>(bytes);
    chunk = {segment.lkey, segment.address, segment.length};
    place += chunk_descriptor_size;
  }
}

Extent Connections::data_of(const Message& message) const {
  return {incoming_buffer(message.connection, message.buffer) + header_size_, message.header.length};
}

Chunk Connections::compose(std::uint32_t connection, std::uint32_t buffer, MessageHeader header,
                           std::span<const Chunk> chunks, std::uint32_t data_bytes) {
  Platform& platform = driver_.platform();
  const BusAddress start = outgoing_buffer(connection, buffer);
  header.chunks = static_cast<std::uint32_t>(chunks.size());
  platform.store(start, encode(header));
  BusAddress place = start + MessageHeader::size;
  for (const Chunk& chunk : chunks) {
    platform.store(place, encode(DataSegment{chunk.iova, chunk.length, chunk.key}));
    place += chunk_descriptor_size;
  }
  return {local_key(), {start.value}, header_size_ + header.chunks * chunk_descriptor_size + data_bytes};
}

void Connections::send(std::uint32_t connection, const Chunk& message) {
  const SendRequest request{.opcode = WqeOpcode::send, .gather = {&message, 1}};
  endpoint(connection).post_or_queue({&request, 1});
}

CopyLock* Connections::copy_lock(std::uint32_t connection) {
  if (copy_locks_.empty()) return nullptr;
  return &copy_locks_[shape_.one_copy_lock ? 0 : connection];
}

Time Connections::serial_copy_time() const {
  Time longest;
  for (const CopyLock& lock : copy_locks_) longest = std::max(longest, lock.held());
  return longest;
}

}  // namespace hcasim
