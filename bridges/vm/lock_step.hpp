#pragma once

#include <deque>
#include <functional>

#include "bridges/vm/guest.hpp"
#include "testbench/cluster/node_params.hpp"

namespace hcasim::vm {

/// Runs guests and the model on one clock. Guests run side by side, and the model only while all of them
/// stand still, so the outcome does not depend on the host.
class LockStep {
 public:
  LockStep(std::deque<Guest>& guests, const NodeParams& params);

  /// For the director: lets guests run, or else lets time pass. `on_exchange` is told of each guest that has
  /// written to its exchange folder.
  void step(const std::function<void(std::size_t guest)>& on_exchange);

 private:
  /// The first moment at which anything but its own adapter's DMA and interrupt could matter to the guest.
  Time limit_for(const Guest& guest) const;

  std::deque<Guest>& guests_;
  /// The least time from a guest's doorbell until anything of it reaches another node.
  Time lookahead_;
};

}  // namespace hcasim::vm
