#pragma once

#include <cstdint>
#include <string>

#include "traces/assumed_buffers.hpp"
#include "traces/generator.hpp"

namespace hcasim {

enum class Pace : std::uint8_t { max, recorded, dependent };

struct ReplayParams {
  Pace pace = Pace::max;
  std::uint32_t depth = 0;
  double speed = 1;
  std::uint64_t warmup = 0;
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

  std::string mode;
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

/// What runs on the pair of nodes.
struct RunParams {
  std::uint64_t seed = 0;
  GeneratorParams generator;
  BufferParams buffers;
  ReplayParams replay;
  ProtocolParams protocol;
  ServerParams server;
  BackgroundParams background;
};

RunParams read_run_params(ParamReader& p);

}  // namespace hcasim
