#pragma once

#include <functional>
#include <memory>

#include "base/params/config.hpp"
#include "host_driver/modes/table.hpp"
#include "testbench/protocol/app_memory.hpp"
#include "testbench/protocol/connections.hpp"

namespace hcasim {

/// What a client, a server and a rank all have: the application's memory, connections, and perhaps a mode.
/// All of it is used on the node's own threads.
class Side {
 public:
  /// `number` tells the sides of one node apart.
  Side(Driver& node_driver, const Config& config, const ProtocolParams& params, const ConnectionShape& shape,
       std::uint32_t number = 0);

  /// A mode in the local role makes keys for this node's own RDMA. One in the remote role makes them for the
  /// peer.
  void start_mode(const ModeInfo& info, ModeRole role, std::uint32_t slots);
  /// For a side that needs both roles.
  void start_local_mode_too(const ModeInfo& info, std::uint32_t slots);
  /// Each may be null, and they may be the same.
  Mode* remote_mode() const { return remote_mode_; }
  Mode* local_mode() const { return local_mode_; }
  std::span<const std::unique_ptr<Mode>> modes() const { return modes_; }

  /// Describes as much of a part of an I/O as one request of that mode can carry; without a mode, all of it.
  /// Returns how much that is.
  std::uint32_t prepare(Exposure& exposure, const Mode* mode, const Event& io, std::uint64_t offset,
                        std::uint64_t length, std::vector<Extent>& extents);
  bool expose(Mode& mode, Exposure& exposure);
  void withdraw(Mode& mode, Exposure& exposure);
  /// Told, if set, when one of those two calls begins and when it ends.
  std::function<void(bool)> on_registering;

  /// Takes a copy's time, and moves its bytes if there are any.
  void copy(std::uint32_t connection, std::span<const Extent> from, std::span<const Extent> to,
            std::uint64_t bytes);
  void charge_copy(std::uint32_t connection, std::uint64_t bytes);
  /// A workload gives its software's costs for a Xeon of 2004. This is what one takes on this host.
  Time software_time(Time cost) const { return cost.scaled(1 / driver.params().host_speed); }
  void run_software(Time cost) const { platform.spend(software_time(cost)); }

  /// iWARP: the sink of this side's RDMA reads is one piece, which the peer may write to.
  bool opens_sinks() const { return driver.device().limits.iwarp; }

  /// Numbers what this side exposes, for the audit and the timeline.
  IoId next_io_id() { return IoId{++last_io_id_}; }

  const ProtocolParams protocol;
  Driver& driver;
  Platform& platform;
  AppMemory memory;
  const std::unique_ptr<ProtectionDomain> pd;
  Connections connections;

 private:
  Mode* make_mode(const ModeInfo& info, ModeRole role, std::uint32_t slots);
  void mark_registering(bool begins);

  const Config& config_;
  std::vector<std::unique_ptr<Mode>> modes_;
  Mode* remote_mode_ = nullptr;
  Mode* local_mode_ = nullptr;
  std::uint64_t last_io_id_;
};

}  // namespace hcasim
