#include "bridges/exec/server/verbs_codes.hpp"

namespace hcasim::exec {

ibv_wc_status verbs_status(Syndrome syndrome) {
  switch (syndrome) {
    case Syndrome::none:
      return IBV_WC_SUCCESS;
    case Syndrome::local_length:
      return IBV_WC_LOC_LEN_ERR;
    case Syndrome::local_qp_operation:
      return IBV_WC_LOC_QP_OP_ERR;
    case Syndrome::local_protection:
      return IBV_WC_LOC_PROT_ERR;
    case Syndrome::flushed:
      return IBV_WC_WR_FLUSH_ERR;
    case Syndrome::window_bind:
      return IBV_WC_MW_BIND_ERR;
    case Syndrome::bad_response:
      return IBV_WC_BAD_RESP_ERR;
    case Syndrome::local_access:
      return IBV_WC_LOC_ACCESS_ERR;
    case Syndrome::remote_invalid_request:
      return IBV_WC_REM_INV_REQ_ERR;
    case Syndrome::remote_access:
      return IBV_WC_REM_ACCESS_ERR;
    case Syndrome::remote_operation:
      return IBV_WC_REM_OP_ERR;
    case Syndrome::retries_exhausted:
      return IBV_WC_RETRY_EXC_ERR;
    case Syndrome::rnr_retries_exhausted:
      return IBV_WC_RNR_RETRY_EXC_ERR;
  }
  return IBV_WC_GENERAL_ERR;
}

ibv_wc_opcode verbs_opcode(const Completion& completion) {
  const WqeOpcode opcode = completion.opcode;
  const bool is_write = opcode == WqeOpcode::rdma_write || opcode == WqeOpcode::rdma_write_immediate;
  if (!completion.is_send) return is_write ? IBV_WC_RECV_RDMA_WITH_IMM : IBV_WC_RECV;
  if (is_write) return IBV_WC_RDMA_WRITE;
  if (opcode == WqeOpcode::rdma_read) return IBV_WC_RDMA_READ;
  if (opcode == WqeOpcode::compare_swap) return IBV_WC_COMP_SWAP;
  if (opcode == WqeOpcode::fetch_add) return IBV_WC_FETCH_ADD;
  return opcode == WqeOpcode::bind ? IBV_WC_BIND_MW : IBV_WC_SEND;
}

ibv_event_type verbs_event(EventType event) {
  if (event == EventType::established) return IBV_EVENT_COMM_EST;
  if (event == EventType::send_queue_drained) return IBV_EVENT_SQ_DRAINED;
  if (event == EventType::last_wqe) return IBV_EVENT_QP_LAST_WQE_REACHED;
  if (event == EventType::invalid_request) return IBV_EVENT_QP_REQ_ERR;
  return event == EventType::access_violation ? IBV_EVENT_QP_ACCESS_ERR : IBV_EVENT_QP_FATAL;
}

std::optional<WqeOpcode> wqe_opcode_for(std::uint32_t opcode) {
  switch (opcode) {
    case IBV_WR_SEND:
      return WqeOpcode::send;
    case IBV_WR_SEND_WITH_IMM:
      return WqeOpcode::send_immediate;
    case IBV_WR_RDMA_WRITE:
      return WqeOpcode::rdma_write;
    case IBV_WR_RDMA_WRITE_WITH_IMM:
      return WqeOpcode::rdma_write_immediate;
    case IBV_WR_RDMA_READ:
      return WqeOpcode::rdma_read;
    case IBV_WR_ATOMIC_CMP_AND_SWP:
      return WqeOpcode::compare_swap;
    case IBV_WR_ATOMIC_FETCH_AND_ADD:
      return WqeOpcode::fetch_add;
    default:
      return std::nullopt;
  }
}

std::optional<Transport> transport_for(ibv_qp_type type) {
  if (type == IBV_QPT_RC) return Transport::rc;
  if (type == IBV_QPT_UC) return Transport::uc;
  if (type == IBV_QPT_UD) return Transport::ud;
  return std::nullopt;
}

Gid driver_gid(const ibv_gid& gid) { return decode<Gid>(std::as_bytes(std::span(gid.raw))); }

Route route_of(const ibv_ah_attr& address) {
  if (address.is_global == 0) return {.service_level = address.sl};
  const ibv_global_route& global = address.grh;
  return {.service_level = address.sl,
          .global = true,
          .gid_index = global.sgid_index,
          .hop_limit = global.hop_limit,
          .traffic_class = global.traffic_class,
          .flow_label = global.flow_label,
          .destination = driver_gid(global.dgid)};
}

// The two agree on the number of every other state.
static_assert(raw(QpState::rts) == IBV_QPS_RTS && raw(QpState::error) == IBV_QPS_ERR);

QpState driver_state(ibv_qp_state state) {
  return state == IBV_QPS_SQD ? QpState::drained : static_cast<QpState>(state);
}

ibv_qp_state verbs_state(QpState state) {
  if (state == QpState::drained || state == QpState::draining) return IBV_QPS_SQD;
  return state == QpState::send_error ? IBV_QPS_SQE : static_cast<ibv_qp_state>(state);
}

}  // namespace hcasim::exec
