#include "bridges/exec/server/qp_rules.hpp"

#include <algorithm>

namespace hcasim::exec {
namespace {

struct Transition {
  ibv_qp_state from;
  ibv_qp_state to;
  int required;
  int optional;
};

// These tables name the fields of every type of QP. `fields_of` says which of them each type has.
constexpr int init_fields = IBV_QP_PKEY_INDEX | IBV_QP_PORT | IBV_QP_ACCESS_FLAGS | IBV_QP_QKEY;
constexpr int path_fields = IBV_QP_AV | IBV_QP_PATH_MTU | IBV_QP_DEST_QPN | IBV_QP_RQ_PSN;
constexpr int responder_fields = IBV_QP_MAX_DEST_RD_ATOMIC | IBV_QP_MIN_RNR_TIMER;
constexpr int requester_fields =
    IBV_QP_TIMEOUT | IBV_QP_RETRY_CNT | IBV_QP_RNR_RETRY | IBV_QP_MAX_QP_RD_ATOMIC;
constexpr int rts_options = IBV_QP_CUR_STATE | IBV_QP_ACCESS_FLAGS | IBV_QP_MIN_RNR_TIMER | IBV_QP_QKEY;

// There are no alternate paths.
constexpr std::array<Transition, 9> transitions{{
    {IBV_QPS_RESET, IBV_QPS_INIT, init_fields, 0},
    {IBV_QPS_INIT, IBV_QPS_INIT, 0, init_fields},
    {IBV_QPS_INIT, IBV_QPS_RTR, path_fields | responder_fields, init_fields & ~IBV_QP_PORT},
    {IBV_QPS_RTR, IBV_QPS_RTS, requester_fields | IBV_QP_SQ_PSN, rts_options},
    {IBV_QPS_RTS, IBV_QPS_RTS, 0, rts_options},
    {IBV_QPS_RTS, IBV_QPS_SQD, 0, IBV_QP_EN_SQD_ASYNC_NOTIFY},
    {IBV_QPS_SQD, IBV_QPS_SQD, 0,
     (init_fields & ~IBV_QP_PORT) | IBV_QP_AV | responder_fields | requester_fields},
    {IBV_QPS_SQD, IBV_QPS_RTS, 0, rts_options},
    {IBV_QPS_SQE, IBV_QPS_RTS, 0, rts_options},
}};

int fields_of(ibv_qp_type type) {
  if (type == IBV_QPT_RC) return ~IBV_QP_QKEY;
  const int unreliable = ~(responder_fields | requester_fields);
  return unreliable & (type == IBV_QPT_UC ? ~IBV_QP_QKEY : ~(path_fields | IBV_QP_ACCESS_FLAGS));
}

bool is_allowed(ibv_qp_type type, ibv_qp_state from, ibv_qp_state to, int fields) {
  if ((fields & ~fields_of(type)) != 0) return false;
  if (to == IBV_QPS_RESET || to == IBV_QPS_ERR) return fields == 0;
  return std::any_of(transitions.begin(), transitions.end(), [&](const Transition& rule) {
    return rule.from == from && rule.to == to &&
           (fields & ~rule.optional) == (rule.required & fields_of(type));
  });
}

bool is_within(const ibv_qp_attr& qp, const DeviceDescription& limits) {
  const bool good_port = qp.port_num >= 1 && qp.port_num <= limits.device.phys_port_cnt;
  const bool good_route = qp.ah_attr.is_global == 0 || qp.ah_attr.grh.sgid_index < limits.port.gid_tbl_len;
  return (good_port || qp.qp_state == IBV_QPS_ERR) && good_route &&
         qp.pkey_index < limits.port.pkey_tbl_len && qp.max_dest_rd_atomic <= limits.device.max_qp_rd_atom &&
         qp.max_rd_atomic <= limits.device.max_qp_init_rd_atom &&
         (qp.qp_state != IBV_QPS_RTR || (qp.path_mtu >= IBV_MTU_256 && qp.path_mtu <= limits.port.max_mtu)) &&
         qp.dest_qp_num < 1U << 24 && qp.min_rnr_timer < 32 && qp.timeout < 32 && qp.retry_cnt < 8 &&
         qp.rnr_retry < 8;
}

}  // namespace

std::optional<ibv_qp_attr> modified(ibv_qp_type type, ibv_qp_attr current, const ModifyArguments& change,
                                    const DeviceDescription& limits) {
  const auto take = [&](int field, auto member) {
    if ((change.mask & field) != 0) current.*member = change.attributes.*member;
  };
  const ibv_qp_state from = current.qp_state;
  take(IBV_QP_STATE, &ibv_qp_attr::qp_state);
  if (!is_allowed(type, from, current.qp_state, change.mask & ~IBV_QP_STATE)) return std::nullopt;
  if (current.qp_state == IBV_QPS_RESET) return ibv_qp_attr{};

  take(IBV_QP_ACCESS_FLAGS, &ibv_qp_attr::qp_access_flags);
  take(IBV_QP_PKEY_INDEX, &ibv_qp_attr::pkey_index);
  take(IBV_QP_QKEY, &ibv_qp_attr::qkey);
  take(IBV_QP_PORT, &ibv_qp_attr::port_num);
  take(IBV_QP_AV, &ibv_qp_attr::ah_attr);
  take(IBV_QP_PATH_MTU, &ibv_qp_attr::path_mtu);
  if (type == IBV_QPT_UD) current.path_mtu = limits.port.max_mtu;
  take(IBV_QP_DEST_QPN, &ibv_qp_attr::dest_qp_num);
  take(IBV_QP_RQ_PSN, &ibv_qp_attr::rq_psn);
  take(IBV_QP_MAX_DEST_RD_ATOMIC, &ibv_qp_attr::max_dest_rd_atomic);
  take(IBV_QP_MIN_RNR_TIMER, &ibv_qp_attr::min_rnr_timer);
  take(IBV_QP_TIMEOUT, &ibv_qp_attr::timeout);
  take(IBV_QP_RETRY_CNT, &ibv_qp_attr::retry_cnt);
  take(IBV_QP_RNR_RETRY, &ibv_qp_attr::rnr_retry);
  take(IBV_QP_SQ_PSN, &ibv_qp_attr::sq_psn);
  take(IBV_QP_MAX_QP_RD_ATOMIC, &ibv_qp_attr::max_rd_atomic);
  current.en_sqd_async_notify = 0;
  take(IBV_QP_EN_SQD_ASYNC_NOTIFY, &ibv_qp_attr::en_sqd_async_notify);
  return is_within(current, limits) ? std::optional(current) : std::nullopt;
}

}  // namespace hcasim::exec
