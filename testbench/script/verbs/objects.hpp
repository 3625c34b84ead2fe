#pragma once

#include <memory>
#include <optional>
#include <variant>
#include <vector>

#include "host_driver/modes/table.hpp"
#include "host_driver/os/address_space.hpp"
#include "host_driver/verbs/fast_region.hpp"
#include "host_driver/verbs/fmr_pool.hpp"
#include "host_driver/verbs/region.hpp"
#include "host_driver/verbs/window.hpp"

namespace hcasim::script {

struct Child {
  std::unique_ptr<AddressSpace> process;  ///< Null once it has exited.
};

/// A buffer of the client or of its child, or what the peer has read.
struct Memory {
  VirtualAddress address;
  std::uint64_t length = 0;
  /// Empty in a process, whose pages may change under its addresses.
  std::vector<Extent> pieces;
  bool on_peer = false;
  const Child* child = nullptr;
};

/// What the peer has been told. It remembers that for good, whatever becomes of the key.
struct Advert {
  std::vector<Chunk> chunks;
  /// The audit's name for the sharing, until the application is done with it.
  IoId io = IoId::none;
};

struct RegionObject : Advert {
  MemoryRegion region;
  std::vector<Extent> pieces;  ///< Empty in a process, and for all of memory.
};

struct PoolObject {
  std::unique_ptr<FmrPool> pool;
  std::uint32_t references = 0;
};

struct PoolKey : Advert {
  PoolObject* pool = nullptr;
  PooledFmr* fmr = nullptr;  ///< Null once it is released.
};

/// An FMR, fast region or window: it gives out one key after another.
template <typename Resource>
struct Keyed {
  std::optional<Resource> resource;  ///< Empty once it is freed.
  IoId io = IoId::none;              ///< Of its newest key.
  /// A fast region whose last registration was flushed: the host cannot tell whether that took effect.
  bool in_doubt = false;
};

struct ModeObject {
  const ModeInfo* info = nullptr;
  std::unique_ptr<Mode> mode;
  std::uint64_t max_transfer = 0;
  std::uint32_t max_chunks = 0;
  std::vector<bool> slot_taken;
  /// For each slot, if the mode sends its data in messages.
  std::vector<DmaMemory> messages;
};

struct RequestObject : Advert {
  ModeObject* mode = nullptr;  ///< Null once it is withdrawn or aborted.
  const Memory* memory = nullptr;
  Exposure exposure;
  /// Where its data travels, if it names no chunks.
  Extent message;
};

/// What a step made; nothing if it failed.
using Object = std::variant<std::monostate, Memory, Child, Advert, RegionObject, PoolObject, PoolKey,
                            Keyed<Fmr>, Keyed<FastRegion>, Keyed<Window>, ModeObject, RequestObject>;

}  // namespace hcasim::script
