#pragma once

#include <deque>
#include <functional>
#include <memory>
#include <vector>

#include "host_driver/connection/endpoint.hpp"
#include "host_driver/os/copy_lock.hpp"
#include "host_driver/verbs/srq.hpp"
#include "testbench/protocol/message.hpp"
#include "testbench/protocol/run_params.hpp"

namespace hcasim {

/// How many connections one end has, and how large each must be.
struct ConnectionShape {
  std::uint32_t count = 0;
  std::uint32_t send_depth = 0;
  std::uint32_t max_gather = 1;
  std::uint32_t inline_capacity = 0;
  /// Message buffers of each connection.
  std::uint32_t outgoing = 0;
  std::uint32_t incoming = 0;
  std::uint32_t shared_incoming = 0;  ///< If not 0, those of an SRQ that stands in for all incoming buffers.
  bool one_copy_lock = false;         ///< Serial copies are serial across the connections too.
};

/// What a connection manager would tell the other end.
struct PeerAddress {
  Lid lid = Lid::none;
  Qpn qpn{};
  std::uint32_t mtu = 0;
  std::uint32_t rdma_reads = 0;
};

/// One end's QPs, with their CQs and message buffers. All of it is used on the node's own threads.
class Connections {
 public:
  Connections(ProtectionDomain& pd, const ProtocolParams& protocol, const ConnectionShape& shape);

  std::uint32_t size() const { return shape_.count; }
  Endpoint& endpoint(std::uint32_t connection) { return *endpoints_[connection]; }
  std::span<Endpoint* const> endpoints() const { return endpoints_; }
  PeerAddress address_of(std::uint32_t connection, Lid own_lid) const;
  void connect(std::uint32_t connection, const PeerAddress& peer);

  /// `handler` runs where completions are handled, for each message.
  void on_message(std::function<void(const Message&)> handler) { handler_ = std::move(handler); }
  void read_chunks(const Message& message, std::vector<Chunk>& chunks) const;
  /// Where a message's data lies.
  Extent data_of(const Message& message) const;
  void repost(const Message& message) { post_receive(message.connection, message.buffer); }

  /// Writes a message into an outgoing buffer, and gives what a send must gather.
  Chunk compose(std::uint32_t connection, std::uint32_t buffer, MessageHeader header,
                std::span<const Chunk> chunks, std::uint32_t data_bytes);
  Extent outgoing_data(std::uint32_t connection, std::uint32_t buffer, std::uint32_t bytes) const {
    return {outgoing_buffer(connection, buffer) + header_size_, bytes};
  }
  /// Does not yield.
  void send(std::uint32_t connection, const Chunk& message);

  std::uint32_t inline_capacity() const { return message_size_ - header_size_; }
  std::uint64_t message_memory() const;
  /// Reaches all of memory, with local rights.
  Key local_key() const { return local_region_.key(); }

  /// Null unless the protocol's copies are serial.
  CopyLock* copy_lock(std::uint32_t connection);
  /// How long the busiest lock has been held.
  Time serial_copy_time() const;

 private:
  struct Connection {
    std::unique_ptr<Endpoint> endpoint;
    DmaMemory buffers;  ///< The outgoing ones, then the incoming.
  };

  void open_queues(ProtectionDomain& pd, ProgressKind kind);
  DmaMemory allocate_buffers(std::uint32_t count) const;
  BusAddress outgoing_buffer(std::uint32_t connection, std::uint32_t buffer) const {
    return connections_[connection].buffers.address() + buffer * stride_;
  }
  BusAddress incoming_buffer(std::uint32_t connection, std::uint32_t buffer) const {
    return srq_ ? shared_buffers_.address() + buffer * stride_
                : outgoing_buffer(connection, shape_.outgoing + buffer);
  }
  void post_receive(std::uint32_t connection, std::uint32_t buffer);
  void receive(std::uint32_t connection, const Completion& completion) const;

  Driver& driver_;
  ConnectionShape shape_;
  std::uint32_t header_size_;
  std::uint32_t message_size_;
  std::uint64_t stride_;
  MptSlot local_region_;
  std::unique_ptr<Srq> srq_;
  DmaMemory shared_buffers_;
  std::deque<Progress> cqs_;
  std::vector<Connection> connections_;
  std::vector<Endpoint*> endpoints_;
  std::deque<CopyLock> copy_locks_;
  std::function<void(const Message&)> handler_;
};

/// Takes what a verb made during set-up, or throws an InputError: the config leaves no room for it.
template <typename Value>
Value needed(Result<Value> made, std::string_view what) {
  if (!made)
    throw InputError({}, "the adapter's tables have no room for " + std::string(what) + " (" +
                             std::string(name_of(made.error())) + ")");
  return *std::move(made);
}

}  // namespace hcasim
