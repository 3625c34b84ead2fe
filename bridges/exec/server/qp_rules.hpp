#pragma once

#include <optional>

#include "bridges/exec/protocol.hpp"

namespace hcasim::exec {

/// A QP's attributes after ibv_modify_qp. Nothing if there is no such transition, if the mask lacks what
/// it needs or has what it forbids, or if a value is beyond the device.
std::optional<ibv_qp_attr> modified(ibv_qp_type type, ibv_qp_attr current, const ModifyArguments& change,
                                    const DeviceDescription& limits);

}  // namespace hcasim::exec
