#pragma once

#include "model/adapter/queues/hardware_qp.hpp"

namespace hcasim {

/// The packet that a UD or special QP sends for a WQE whose bytes are `data`. That is left with what the
/// packet carries: any global header, and the payload. Nothing if a special QP's headers are cut short.
std::optional<Packet> make_datagram(const HardwareQp& qp, const FetchedWqe& wqe,
                                    std::vector<std::byte>& data);

}  // namespace hcasim
