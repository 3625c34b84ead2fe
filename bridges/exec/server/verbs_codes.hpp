#pragma once

#include <infiniband/verbs.h>

#include <optional>

#include "host_driver/verbs/cq.hpp"
#include "host_driver/verbs/qp.hpp"

// Between the adapter's codes and those of libibverbs.

namespace hcasim::exec {

ibv_wc_status verbs_status(Syndrome syndrome);
ibv_wc_opcode verbs_opcode(const Completion& completion);
ibv_event_type verbs_event(EventType event);
/// Nothing for an opcode that the model lacks.
std::optional<WqeOpcode> wqe_opcode_for(std::uint32_t opcode);
/// Nothing for a type that the cards lack.
std::optional<Transport> transport_for(ibv_qp_type type);
Gid driver_gid(const ibv_gid& gid);
Route route_of(const ibv_ah_attr& address);
QpState driver_state(ibv_qp_state state);
ibv_qp_state verbs_state(QpState state);

}  // namespace hcasim::exec
