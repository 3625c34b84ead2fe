#pragma once

#include <infiniband/verbs.h>

#include "bridges/record/preload/log.hpp"

// What the classic verbs (verbs_work.cpp) and the extended ones (verbs_extended.cpp) need of each other.

namespace hcasim::record {

/// The log's name for a QP of a device that is open.
std::uint64_t queue_of(const ibv_context* context, std::uint32_t qp);
LogEntry bind_entry(const ibv_mw* window, std::uint32_t key, const ibv_mw_bind_info& to);
void log_completion(Call& call, const ibv_wc& done, std::uint64_t queue);

/// Has the provider's function make a CQ, whose polls are then logged.
ibv_cq_ex* create_watched_cq(decltype(verbs_context::create_cq_ex) create, ibv_context* context,
                             ibv_cq_init_attr_ex wanted);
/// A provider may change an extended QP's functions when its state changes.
void watch_again(ibv_qp* qp);
void forget_extended(const ibv_qp* qp);

}  // namespace hcasim::record
