#pragma once

#include <tlm_utils/simple_target_socket.h>

namespace hcasim::test {

/// Stands in for an adapter's registers: it answers every transaction at once.
class IdleTarget : public sc_core::sc_module {
 public:
  tlm_utils::simple_target_socket<IdleTarget> socket{"socket"};

  explicit IdleTarget(const sc_core::sc_module_name& name) : sc_module(name) {
    socket.register_b_transport(this, &IdleTarget::answer);
  }

 private:
  void answer(tlm::tlm_generic_payload& payload, sc_core::sc_time& /*delay*/) {
    payload.set_response_status(tlm::TLM_OK_RESPONSE);
  }
};

}  // namespace hcasim::test
