#include "interpose/exec/server/completion_queue.hpp"

#include <fcntl.h>

namespace hcasim::exec {

EventPipe::EventPipe(Descriptor reader, Descriptor writer)
    : reader_(std::move(reader)), writer_(std::move(writer)) {
  ::fcntl(writer_.get(), F_SETFL, O_NONBLOCK);
}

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
  return opcode == WqeOpcode::bind ? IBV_WC_BIND_MW : IBV_WC_SEND;
}

ibv_event_type verbs_event(EventType event) {
  if (event == EventType::invalid_request) return IBV_EVENT_QP_REQ_ERR;
  return event == EventType::access_violation ? IBV_EVENT_QP_ACCESS_ERR : IBV_EVENT_QP_FATAL;
}

}  // namespace hcasim::exec
