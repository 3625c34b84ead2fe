#pragma once

#include <cstdint>
#include <memory>
#include <optional>
#include <span>
#include <string_view>
#include <vector>

#include "base/counters.hpp"
#include "host_driver/modes/mode.hpp"

namespace hcasim {

class AddressSpace;
class Config;
class Driver;
class ParamReader;
class ProtectionDomain;

enum class ModeRole : std::uint8_t {
  remote,  ///< The chunks are rkeys for the peer.
  local,   ///< The server's side: they are lkeys for its own RDMA.
  /// The same on iWARP, where the peer must be allowed to write to the sink of an RDMA read.
  local_with_open_sinks,
};

/// What a mode is built on. A mode takes what it needs of the tables, which may be all that is left, so it is
/// built last, and destroyed first.
struct ModeSetup {
  Driver& driver;
  ProtectionDomain& pd;
  AddressSpace* process = nullptr;  ///< Null in the kernel.
  const Config& config;
  std::uint32_t slots = 1;  ///< Requests in flight over all connections, each on a thread of its own.
  std::uint64_t max_transfer = 0;
  std::uint32_t max_chunks = 1;
  std::span<Endpoint* const> endpoints;  ///< Connected already.
  ModeRole role = ModeRole::remote;

  /// The most pages that one request can touch.
  std::uint64_t max_pages() const { return VirtualAddress{page_size - 1}.pages_spanned(max_transfer); }
};

inline constexpr std::string_view needs_physical_addresses = "user space cannot name physical addresses";
inline constexpr std::string_view needs_fmrs = "user space cannot use FMRs, which map physical pages";
inline constexpr std::string_view needs_a_process = "a kernel consumer has no process memory to register";

/// A mode as the program lists it. The text must outlive the table.
struct ModeInfo {
  std::string_view name;
  std::string_view summary;
  /// Why it does not serve such a consumer; empty if it does.
  std::string_view not_in_kernel;
  std::string_view not_in_user_space;
  /// If not empty, the mode needs hardware that no mthca card has, which these "KEY=VALUE" switch on.
  std::vector<std::string_view> what_if;
  /// Counts a slow cycle, which a run should see recur.
  std::optional<Counter> slow_cycle;
  /// Send WQEs that it posts for each chunk of a request.
  std::uint32_t wqes_per_chunk = 0;
  /// Its data travels in the protocol's message buffers, which must hold `bounce.buffer_size`.
  bool uses_message_buffers = false;
  /// Declares its parameters or, given a config, checks them. May be null.
  void (*read_params)(ParamReader&) = nullptr;
  /// Does the set-up, on a platform thread.
  std::unique_ptr<Mode> (*create)(const ModeSetup&) = nullptr;
  /// Its keys are windows, which serve only the peer.
  bool uses_windows = false;

  std::string_view why_not(bool user_space) const { return user_space ? not_in_user_space : not_in_kernel; }
  bool applies(bool user_space) const { return why_not(user_space).empty(); }
  bool uses_fmrs() const { return not_in_user_space == needs_fmrs; }
  bool is_what_if() const { return !what_if.empty(); }
};

/// In the order of listing.
std::span<const ModeInfo> all_modes();
/// Null if there is none of that name.
const ModeInfo* find_mode(std::string_view name);
/// Adds a mode from outside this project. Call it before parameters are declared or modes looked up.
void register_mode(ModeInfo mode);
/// The parameters of every mode.
void read_mode_params(ParamReader& p);

}  // namespace hcasim
