#include "testbench/script/verbs/stage.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "base/params/reader.hpp"

namespace hcasim::script {
namespace {

constexpr QpCapacity script_queues{.send_depth = 256, .receive_depth = 4};

template <typename Value>
Value for_connection(Result<Value> made) {
  if (!made) throw InputError({}, "the adapter's tables have no room for a connection");
  return *std::move(made);
}

}  // namespace

Party::Party(Platform& host, const Config& config, bool user_space)
    : platform(host),
      driver(host, read_params(config, read_driver_params)),
      process(user_space ? std::make_unique<AddressSpace>(driver) : nullptr),
      pd(for_connection(ProtectionDomain::create(driver, process.get()))),
      progress(driver, ProgressKind::interrupt, script_queues.send_depth + script_queues.receive_depth),
      endpoint(progress, *pd, script_queues),
      local_region_(for_connection(install_physical_region(driver, pd->number(), Access::local_write))),
      unused_(host.memory_map().kernel_buffers().address) {}

std::vector<Extent> Party::allocate(std::span<const Extent> layout, bool contiguous) {
  std::vector<Extent> pieces;
  BusAddress next = unused_;
  for (const Extent& wanted : layout) {
    next += wanted.address.value;
    for (std::uint64_t rest = wanted.length; rest > 0; rest -= pieces.back().length) {
      pieces.push_back({next, contiguous ? rest : std::min(rest, page_size - next.page_offset())});
      // A page is left out, so that none join.
      next = (pieces.back().end() + (2 * page_size - 1)).page_start();
    }
  }
  if (next > platform.memory_map().kernel_buffers().end()) return {};
  unused_ = next;
  return pieces;
}

Syndrome Party::execute(std::span<const SendRequest> requests) {
  Syndrome first_failure = Syndrome::none;
  const SendCallback note{[](void* context, const Completion& completion) {
                            auto& failure = *static_cast<Syndrome*>(context);
                            if (failure == Syndrome::none) failure = completion.status;
                          },
                          &first_failure};
  Ticket last = Ticket::none;
  for (const SendRequest& request : requests) last = endpoint.post(request, note);
  endpoint.wait(last);
  return first_failure;
}

Result<std::vector<Extent>> Party::resident(const Memory& memory, TouchKind kind) const {
  if (!memory.pieces.empty()) return memory.pieces;
  AddressSpace* owner = process_of(memory);
  if (owner == nullptr) return Errno::efault;
  if (const Errno error = owner->touch(memory.address, memory.length, kind); error != Errno::ok) return error;
  std::vector<Extent> extents;
  owner->frames_of(memory.address, memory.length, extents);
  return extents;
}

const Advert& Stage::advert(StepId id) const {
  return *std::visit(
      []<typename Type>(const Type& object) -> const Advert* {
        if constexpr (std::is_base_of_v<Advert, Type>) {
          return &object;
        } else {
          broken_invariant("a script used as a key what has none");
        }
      },
      objects[id]);
}

Ending Stage::execute(Party& party, std::span<const SendRequest> requests) {
  if (disconnected && &party == &peer) return status_disconnected;
  const Syndrome syndrome = party.execute(requests);
  if (syndrome != Syndrome::none) disconnected = true;
  return syndrome;
}

IoId Stage::share(Key key, std::span<const Extent> pages) {
  const IoId io{++shares};
  client.platform.probe().share(io, key, pages);
  return io;
}

IoId Stage::share(const Chunk& addresses) {
  std::vector<Extent> pages;
  client.process->frames_of(addresses.iova, addresses.length, pages);
  const IoId io = share(addresses.key, pages);
  shared_addresses->add(io, addresses);
  return io;
}

void Stage::take_back(IoId& io) const {
  if (io != IoId::none)
    client.platform.probe().returned(std::exchange(io, IoId::none), client.platform.now());
}

std::vector<Extent> part_of(std::span<const Extent> extents, std::uint64_t offset, std::uint64_t length) {
  std::vector<Extent> part;
  for (const Extent& extent : extents) {
    const std::uint64_t skipped = std::min(offset, extent.length);
    const std::uint64_t taken = std::min(length, extent.length - skipped);
    if (taken > 0) part.push_back({extent.address + skipped, taken});
    offset -= skipped;
    length -= taken;
  }
  return part;
}

void fill_extents(Platform& platform, std::span<const Extent> extents, std::uint64_t byte) {
  const std::vector<std::byte> page(page_size, static_cast<std::byte>(byte));
  for (const Extent& extent : extents) {
    for (std::uint64_t done = 0; done < extent.length; done += page_size) {
      platform.store(extent.address + done,
                     ConstBytes(page).first(std::min(page_size, extent.length - done)));
    }
  }
}

Ending advertised(const Advert& advert) {
  if (advert.chunks.empty()) return {status_ok, "no key: the data travels in a message"};
  const Chunk& first = advert.chunks.front();
  const std::string key = fmt::format("key {:#x} at {:#x}", first.key.value, first.iova.value);
  return {status_ok, advert.chunks.size() == 1
                         ? key
                         : fmt::format("{} chunks, the first with {}", advert.chunks.size(), key)};
}

}  // namespace hcasim::script
