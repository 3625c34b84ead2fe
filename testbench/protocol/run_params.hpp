#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "base/random.hpp"
#include "traces/assumed_buffers.hpp"
#include "traces/generator.hpp"

namespace hcasim {

enum class Pace : std::uint8_t { max, recorded, dependent };

struct ReplayParams {
  Pace pace = Pace::max;
  std::uint32_t depth = 0;
  double speed = 1;
  std::uint64_t warmup = 0;
  /// Not a parameter: where ranks wait for each other, how many events each process has.
  std::vector<std::uint64_t> events_of_ranks;
};

/// What each client gets of a trace.
enum class Spread : std::uint8_t { copy, process, device };

struct ClusterParams {
  std::uint32_t clients = 0;
  Spread spread = Spread::copy;
  std::uint32_t ranks_per_node = 0;
};

struct ProtocolParams {
  bool user_space = false;
  bool contiguous = false;
  bool polled = false;
  std::uint32_t connections = 0;
  std::uint32_t slots = 0;
  std::uint32_t max_transfer = 0;
  std::uint32_t max_chunks = 0;
  std::uint32_t inline_limit = 0;
  bool large_inline = false;
  bool serial_copies = false;
  std::uint32_t header = 0;
  Time io_cost;
  Time request_cost;
  Time reply_cost;
  Time quantum;

  std::uint32_t total_slots() const { return connections * slots; }
};

struct ServerParams {
  /// What `server.mode` may be beside the name of a mode.
  static constexpr std::string_view registered_once = "once";
  static constexpr std::string_view same_as_client = "same";

  /// What `server.set` is if it changes nothing. `server.config` is then `same_as_client`.
  static constexpr std::string_view no_changes = "none";

  std::string mode;
  std::string config;
  std::string changes;  ///< "KEY=VALUE", separated by semicolons.
  std::uint32_t shared_receives = 0;
  std::uint32_t threads = 0;
  Time read_cost;
  Time write_cost;
  Time serial_write_cost;
  bool one_write_per_file = false;
};

struct BackgroundParams {
  std::uint32_t depth = 0;
  std::uint32_t size = 0;
  std::uint64_t footprint = 0;
};

/// What runs on the nodes.
struct RunParams {
  std::uint64_t seed = 0;
  GeneratorParams generator;
  BufferParams buffers;
  ReplayParams replay;
  ClusterParams cluster;
  ProtocolParams protocol;
  ServerParams server;
  BackgroundParams background;
};

/// Each client and rank has random streams of its own.
inline std::uint64_t seed_for(std::uint64_t seed, std::uint32_t number) {
  return number == 0 ? seed : mix_bits(mix_bits(seed) + number);
}

ServerParams read_server_params(ParamReader& p);
RunParams read_run_params(ParamReader& p);
/// Whether it is one of those, which a workload preset gives and an adapter config does not.
bool is_run_parameter(std::string_view name);

}  // namespace hcasim
