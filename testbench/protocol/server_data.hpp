#pragma once

#include <vector>

#include "host_driver/verbs/region.hpp"
#include "testbench/audit/verifier.hpp"
#include "testbench/protocol/side.hpp"

namespace hcasim {

/// What a server must have room for.
struct DataSets {
  std::uint32_t clients = 1;
  std::uint32_t processes = 1;  ///< Of each client.
  std::uint64_t size = 0;       ///< Of each client's data.
  std::uint64_t largest_request = 0;
};

/// The server's page cache or disks: an area for each client's data set, as far as memory and tables go.
/// Further clients share those. A server in user space is a peer instead, whose buffers mirror those of its
/// clients.
class ServerData {
 public:
  ServerData(Side& side, const DataSets& wanted);

  /// In the kernel: makes each area a region, with its pages in the MTT. False if the tables have no room for
  /// one.
  bool register_once();
  /// In user space: maps and touches the buffers that are assumed for I/Os which name none.
  void populate(std::uint64_t footprint);
  std::uint64_t footprint() const { return areas_ * area_size_; }

  /// The server's own buffer for the whole of a request's I/O.
  Event buffer_for(std::uint32_t client, const MessageHeader& request) const;
  /// The request's part of that, if the areas are registered.
  std::optional<Chunk> registered_chunk(std::uint32_t client, const Event& buffer,
                                        const MessageHeader& request) const;
  /// Where an I/O of a client's will be.
  Verifier::Place place_of(std::uint32_t client, std::uint64_t subject, std::uint64_t size) const;
  /// The process that stands for one of a client's.
  std::uint32_t mirror_of(std::uint32_t client, std::uint32_t process) const {
    return area_of(client) * wanted_.processes + process;
  }

 private:
  std::uint32_t area_of(std::uint32_t client) const { return client % areas_; }
  std::uint64_t position_in_area(std::uint64_t subject, std::uint64_t size) const;

  Side& side_;
  DataSets wanted_;
  std::uint64_t area_size_ = 0;
  std::uint32_t areas_ = 0;
  std::vector<MemoryRegion> regions_;
};

}  // namespace hcasim
