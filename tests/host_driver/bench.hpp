#pragma once

#include <functional>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "host_driver/connection/endpoint.hpp"
#include "host_driver/os/address_space.hpp"
#include "host_driver/verbs/region.hpp"
#include "tests/support/rig.hpp"

template <>
struct Catch::StringMaker<hcasim::Errno> {
  static std::string convert(hcasim::Errno error) { return std::string(name_of(error)); }
};

namespace hcasim::test {

using Names = std::vector<std::string>;
using Data = std::vector<std::byte>;

inline const Names all_adapters{"tavor", "arbel", "sinai"};
inline constexpr Access read_and_write = Access::local_write | Access::remote_write | Access::remote_read;

inline Data filled(std::size_t length, unsigned value) { return Data(length, static_cast<std::byte>(value)); }
/// Bytes that differ from place to place and from seed to seed.
Data pattern(std::size_t length, std::uint64_t seed);

struct BenchOptions {
  std::string adapter = "tavor";
  Names settings;
  bool user_space = false;
  ProgressKind progress = ProgressKind::interrupt;
  std::uint32_t connections = 1;
  std::uint32_t send_depth = 16;
};

/// A driver with connected endpoints.
struct BenchSide {
  BenchSide(Platform& platform, const Config& config, const BenchOptions& options);

  Driver driver;
  std::unique_ptr<AddressSpace> process;
  std::unique_ptr<ProtectionDomain> pd;
  std::optional<Progress> progress;
  std::vector<std::unique_ptr<Endpoint>> endpoints;
};

/// The client's driver, on whose node a test runs, and a peer in the kernel that does as it is told.
class Bench : private ProbeListener {
 public:
  struct Write {
    Bar bar{};
    std::uint64_t offset = 0;
    Data data;
  };

  Bench(Cluster& nodes, const Config& settings, const BenchOptions& options);

  Driver& driver() { return client->driver; }
  ProtectionDomain& pd() { return *client->pd; }
  AddressSpace& process() { return *client->process; }
  Endpoint& endpoint(std::size_t connection = 0) { return *client->endpoints[connection]; }
  Platform& platform() { return nodes_.client().platform; }
  std::uint64_t counted(Counter counter) const { return nodes_.client().probe.counted(counter); }
  std::int64_t level(Gauge gauge) const { return nodes_.client().probe.level(gauge); }

  /// What the client has done since the last call, or since it began.
  Names take_commands() { return std::exchange(commands_, {}); }
  std::vector<Write> take_writes(Bar bar);
  /// The commands that `action` gives.
  Names commands_of(const std::function<void()>& action);

  /// A page where kernel I/O buffers lie. No two are neighbours.
  BusAddress page(std::uint64_t number) {
    return platform().memory_map().kernel_buffers().address + 2 * number * page_size;
  }
  Data load(BusAddress address, std::size_t length);

  /// These block the calling thread of the client.
  void on_server(const std::function<void()>& body);
  void in_parallel(std::uint32_t threads, const std::function<void(std::uint32_t)>& body);
  /// An RDMA by the peer. If it fails, the connection is made again.
  Syndrome peer_write(Key key, VirtualAddress iova, const Data& data, std::size_t connection = 0);
  std::optional<Data> peer_read(Key key, VirtualAddress iova, std::size_t length, std::size_t connection = 0);
  bool peer_can_write(Key key, VirtualAddress iova) {
    return peer_write(key, iova, filled(1, 0xEE)) == Syndrome::none;
  }
  /// Posts on the client, waits, and returns whether it executed.
  bool execute(SendRequest request);
  void reconnect(std::size_t connection = 0);

  const Config& config;
  std::optional<BenchSide> client;
  std::optional<BenchSide> server;

 private:
  void on_command(const CommandRecord& command) override { commands_.emplace_back(command.name); }
  Syndrome peer_rdma(WqeOpcode opcode, Key key, VirtualAddress iova, Data& data, std::size_t connection);

  Cluster& nodes_;
  Names commands_;
  std::vector<Write> writes_;
};

void on_bench(const BenchOptions& options, const std::function<void(Bench&)>& body);
/// The same, without asserting; returns the checks that failed.
Names failures_on_bench(const BenchOptions& options, const std::function<void(Bench&)>& body);

}  // namespace hcasim::test
