#pragma once

#include <deque>
#include <functional>
#include <memory>
#include <vector>

#include "base/params/config.hpp"
#include "host_driver/connection/endpoint.hpp"
#include "host_driver/modes/table.hpp"
#include "host_driver/os/copy_lock.hpp"
#include "testbench/protocol/app_memory.hpp"

namespace hcasim {

/// How large one end's queues and buffers must be.
struct SideShape {
  std::uint32_t wqes_per_request = 0;
  std::uint32_t max_gather = 1;
  std::uint32_t inline_capacity = 0;
};

/// What both ends of the protocol have: a driver, the application's memory, connections, message buffers and
/// perhaps a mode. All of it is used on the node's own threads.
class Side {
 public:
  Side(Platform& host, const Config& config, const ProtocolParams& protocol, SideShape shape);

  void connect(Side& peer);
  void start_mode(const ModeInfo& info, ModeRole role, std::uint32_t slots);

  /// `handler(buffer, completion)` runs for each message. Its buffer is used again after `repost`.
  void on_message(const std::function<void(std::uint32_t, const Completion&)>& handler);
  void repost(std::uint32_t buffer) {
    endpoint(buffer % protocol_.connections)
        .post_receive(buffer, message(receive_offset(buffer), message_size_));
  }
  Endpoint& endpoint(std::uint32_t connection) { return *endpoints_[connection]; }

  /// A slot's outgoing message, and where data that travels in a message lies.
  Chunk outgoing(std::uint32_t slot, std::uint32_t bytes) const { return message({slot, 0}, bytes); }
  Extent outgoing_data(std::uint32_t slot, std::uint32_t bytes) const { return data({slot, 0}, bytes); }
  Extent incoming_data(std::uint32_t buffer, std::uint32_t bytes) const {
    return data(receive_offset(buffer), bytes);
  }
  std::uint32_t inline_capacity() const { return message_size_ - protocol_.header; }
  std::uint64_t message_memory() const { return 2ULL * message_size_ * protocol_.total_slots(); }
  /// Takes a copy's time, and moves its bytes if there are any.
  void copy(std::uint32_t connection, std::span<const Extent> from, std::span<const Extent> to,
            std::uint64_t bytes);
  /// Null unless the protocol's copies are serial.
  CopyLock* copy_lock(std::uint32_t connection) {
    return protocol_.serial_copies ? &copy_locks_[connection] : nullptr;
  }
  /// How long the busiest connection has held its lock.
  Time serial_copy_time() const;

  /// Reaches all of memory, with local rights.
  Key local_key() const { return local_region_.key(); }

  Platform& platform;
  Driver driver;
  AppMemory memory;
  std::unique_ptr<Mode> mode;

 private:
  struct Place {
    std::uint32_t slot = 0;
    std::uint32_t offset = 0;
  };

  Place receive_offset(std::uint32_t buffer) const { return {buffer, message_size_}; }
  Chunk message(Place place, std::uint32_t bytes) const {
    return {local_key(), {buffers_[place.slot].address().value + place.offset}, bytes};
  }
  Extent data(Place place, std::uint32_t bytes) const {
    return {buffers_[place.slot].address() + place.offset + protocol_.header, bytes};
  }

  const Config& config_;
  const ProtocolParams& protocol_;
  std::uint32_t message_size_;
  std::unique_ptr<ProtectionDomain> pd_;
  MptSlot local_region_;
  std::unique_ptr<Progress> progress_;
  std::vector<std::unique_ptr<Endpoint>> endpoints_;
  std::vector<Endpoint*> endpoint_list_;
  std::deque<CopyLock> copy_locks_;
  std::vector<DmaMemory> buffers_;  ///< For each slot, one message out and one in.
};

/// What a chunk adds to a request.
inline constexpr std::uint32_t chunk_descriptor_size = 16;

/// Takes what a verb made during set-up, or throws an InputError: the config leaves no room for it.
template <typename Value>
Value needed(Result<Value> made, std::string_view what) {
  if (!made)
    throw InputError({}, "the adapter's tables have no room for " + std::string(what) + " (" +
                             std::string(name_of(made.error())) + ")");
  return *std::move(made);
}

}  // namespace hcasim
