#pragma once

#include <optional>

#include "host_driver/verbs/qp.hpp"
#include "interpose/exec/protocol.hpp"

namespace hcasim::exec {

/// An RC QP's attributes after ibv_modify_qp. Nothing if there is no such transition, if the mask lacks what
/// it needs or has what it forbids, or if a value is beyond the device.
std::optional<ibv_qp_attr> modified(ibv_qp_attr current, const ModifyArguments& change,
                                    const DeviceDescription& limits);

QpState driver_state(ibv_qp_state state);
ibv_qp_state verbs_state(QpState state);

}  // namespace hcasim::exec
