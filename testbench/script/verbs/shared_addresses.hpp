#pragma once

#include <map>
#include <vector>

#include "host_driver/os/address_space.hpp"
#include "host_driver/verbs/work.hpp"
#include "testbench/audit/audit.hpp"

namespace hcasim::script {

/// A process shares addresses, and a script may change the pages behind them while the key is alive. This
/// keeps the audit told of the pages that are there at the moment of each access.
class SharedAddresses {
 public:
  SharedAddresses(Audit& audit, const AddressSpace& process);
  SharedAddresses(const SharedAddresses&) = delete;
  SharedAddresses& operator=(const SharedAddresses&) = delete;

  /// The chunk's iova is an address of the process.
  void add(IoId io, const Chunk& chunk) { shares_[chunk.key].push_back({io, chunk}); }

 private:
  struct Share {
    IoId io = IoId::none;
    Chunk chunk;
    std::optional<std::uint64_t> frames_version;  ///< When the audit was last told.
  };

  void update(Key key);

  Audit& audit_;
  const AddressSpace& process_;
  std::map<Key, std::vector<Share>> shares_;
};

}  // namespace hcasim::script
