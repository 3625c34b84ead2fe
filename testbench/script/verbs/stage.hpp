#pragma once

#include <functional>
#include <optional>
#include <string>

#include "base/params/config.hpp"
#include "host_driver/connection/endpoint.hpp"
#include "host_driver/os/address_space.hpp"
#include "testbench/script/language/measures.hpp"
#include "testbench/script/language/script.hpp"
#include "testbench/script/verbs/objects.hpp"
#include "testbench/script/verbs/shared_addresses.hpp"

namespace hcasim::script {

/// One node's software: a driver, a connection, and perhaps a process.
class Party {
 public:
  /// On a thread of that node.
  Party(Platform& host, const Config& config, bool user_space);

  /// Kernel pages that nothing else uses, in those pieces. Empty if there is no room.
  std::vector<Extent> allocate(std::span<const Extent> layout, bool contiguous);
  /// Names memory by its bus address, with local rights.
  Chunk local(Extent extent) const {
    return {local_region_.key(), {extent.address.value}, static_cast<std::uint32_t>(extent.length)};
  }
  /// Posts the requests and waits for them. Returns the first failure.
  Syndrome execute(std::span<const SendRequest> requests);
  /// Where a buffer's bytes are. This faults in the pages of a process.
  Result<std::vector<Extent>> resident(const Memory& memory, TouchKind kind) const;
  /// The process that a user's buffer is in; null if that is a child which has exited.
  AddressSpace* process_of(const Memory& memory) const {
    return memory.child != nullptr ? memory.child->process.get() : process.get();
  }

  Platform& platform;
  Driver driver;
  std::unique_ptr<AddressSpace> process;
  std::unique_ptr<ProtectionDomain> pd;
  Progress progress;
  Endpoint endpoint;
  const std::array<Endpoint*, 1> endpoints{&endpoint};

 private:
  MptSlot local_region_;
  BusAddress unused_;
};

/// How a step ended, and what it made.
struct Ending {
  Ending(std::string_view name = status_ok, std::string what = "") : status(name), detail(std::move(what)) {}
  Ending(Errno error, std::string why = "") : Ending(name_of(error), std::move(why)) {}
  Ending(Syndrome syndrome) : Ending(completion_status(raw(syndrome))) {}

  bool ok() const { return status == status_ok; }

  std::string_view status;
  std::string detail;
};

/// What the verbs act on.
struct Stage {
  const Config& config;
  Party& client;
  Party& peer;
  /// Each runs code on a thread of its node, and waits for it.
  std::function<void(const std::function<void()>&)> on_client;
  std::function<void(const std::function<void()>&)> on_peer;
  /// One for each step. They never move.
  std::vector<Object> objects;
  /// An error completion has ended the connection.
  bool disconnected = false;
  std::uint64_t shares = 0;
  /// In user space.
  std::unique_ptr<SharedAddresses> shared_addresses;
  std::vector<Mode*> modes;

  template <typename Type>
  Type& get(StepId id) {
    return std::get<Type>(objects[id]);
  }
  template <typename Type>
  Type* get_if(StepId id) {
    return std::get_if<Type>(&objects[id]);
  }
  /// Of anything that has a key.
  const Advert& advert(StepId id) const;

  /// ENOMEM, with the limit that the client's driver has just met.
  Ending out_of_room() const { return {Errno::enomem, std::string(client.platform.probe().last_limit())}; }
  /// Runs WQEs on one end of the connection, from a thread of that end. After an error the client may still
  /// post, and finds its WQEs flushed.
  Ending execute(Party& party, std::span<const SendRequest> requests);
  /// Tells the audit that the application means `pages` to be reached through `key`, until `take_back`.
  IoId share(Key key, std::span<const Extent> pages);
  /// The same for a range of the process, whatever pages are behind it.
  IoId share(const Chunk& addresses);
  void take_back(IoId& io) const;
};

/// `length` bytes from `offset` on, or as many of them as there are.
std::vector<Extent> part_of(std::span<const Extent> extents, std::uint64_t offset, std::uint64_t length);
void fill_extents(Platform& platform, std::span<const Extent> extents, std::uint64_t byte);
/// Success, with the keys and addresses that the peer is told.
Ending advertised(const Advert& advert);

}  // namespace hcasim::script
