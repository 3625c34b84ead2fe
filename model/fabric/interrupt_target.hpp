#pragma once

#include <systemc>

namespace hcasim {

/// A host that acts only on the rising edge of the adapter's interrupt line. The adapter then spends no event
/// on the falling one.
class InterruptTarget : public virtual sc_core::sc_interface {
 public:
  /// Called at the time of the edge, from a method process.
  virtual void on_interrupt_edge() = 0;
};

using InterruptPort = sc_core::sc_port<InterruptTarget, 1, sc_core::SC_ZERO_OR_MORE_BOUND>;

}  // namespace hcasim
