#pragma once

#include <cstdint>
#include <vector>

#include "firmware_cmds/cost.hpp"
#include "firmware_cmds/profile.hpp"
#include "model/cache/cache_params.hpp"

namespace hcasim {

/// Whose DMA a flush waits for.
enum class FlushScope : std::uint8_t { key, qp, adapter };
/// What a bind or an invalidate waits for even without its fence bit.
enum class ImplicitFence : std::uint8_t { none, reads, all };

struct TptParams {
  CacheParams mpt_cache;
  CacheParams mtt_cache;
  Time lookup;
  Time sync_stall;
  bool drains_all = false;
  bool broken_sync = false;
  Time ddr_latency;
  Rate ddr_rate;
  bool hw2sw_wipes = false;
};

struct EngineParams {
  Time doorbell;
  Time send_wqe;
  Time receive_message;
  Time read_response;
  Time completion;
  std::uint32_t prefetch_packets = 0;
  std::uint32_t send_quantum = 0;
  std::uint32_t shared = 0;  ///< How many engines sending and receiving share; 0 if each has its own.
  std::uint32_t wqe_prefetch = 0;
  Time read_delay;
};

struct KeyOperationParams {
  Time bind;
  Time bind_flush;
  FlushScope bind_scope = FlushScope::qp;
  ImplicitFence bind_fence = ImplicitFence::reads;
  Time fast_register;
  Time fast_register_per_entry;
  Time invalidate;
  ImplicitFence invalidate_fence = ImplicitFence::reads;
};

/// What an adapter is on its fabric.
struct Identity {
  std::uint64_t node_guid = 0x0002'C902'0000'0000;  ///< A port's GUID is this plus its number.
  std::uint8_t link_speed = 1;
  /// Its ports stay down until INIT_IB, and then wait for a subnet manager. Otherwise the first is active.
  bool awaits_manager = false;
};

struct AdapterParams {
  CardProfile card;
  Time cycle;  ///< The costs below are times already.
  std::uint32_t firmware_processors = 0;
  std::vector<CommandCost> command_costs;
  TptParams tpt;
  EngineParams engines;
  KeyOperationParams keys;
  std::uint32_t burst = 0;
  std::uint64_t seed = 0;
  /// Whether payload bytes are copied. Addresses are resolved and time is taken either way.
  bool move_payload = true;
  /// Even without that, this many of the first bytes of each send are copied: they are a protocol's header.
  std::uint32_t moved_send_header = 0;
  CacheParams context_cache;
  Time failed_qp_poll;
  Identity identity;
};

AdapterParams read_adapter_params(ParamReader& p);

}  // namespace hcasim
