#include "tests/bridges/exec/programs/verbs_end.hpp"

#include <algorithm>
#include <cstdio>
#include <cstdlib>

namespace hcasim::test {

void expect(bool holds, std::source_location where) {
  if (holds) return;
  std::fprintf(stderr, "%s:%u: this does not hold (errno %d)\n", where.file_name(), where.line(), errno);
  std::_Exit(1);
}

VerbsEnd::VerbsEnd(int device, ibv_qp_type type) {
  ibv_device** devices = ibv_get_device_list(nullptr);
  context = ibv_open_device(devices[device]);
  ibv_free_device_list(devices);
  expect(context != nullptr);
  pd = ibv_alloc_pd(context);
  region = ibv_reg_mr(pd, bytes.data(), bytes.size(), all_rights);
  channel = ibv_create_comp_channel(context);
  cq = ibv_create_cq(context, 2 * depth, this, channel, 0);
  expect(region != nullptr);
  create_qp(type);
}

void VerbsEnd::create_qp(ibv_qp_type type, ibv_srq* srq) {
  ibv_qp_init_attr wanted{
      .send_cq = cq, .recv_cq = cq, .srq = srq, .cap = {depth, depth, 2, 2, max_inline}, .qp_type = type};
  qp = ibv_create_qp(pd, &wanted);
  expect(qp != nullptr);
  ibv_qp_attr init{
      .qp_state = IBV_QPS_INIT,
      .qkey = qkey,
      .qp_access_flags = IBV_ACCESS_REMOTE_READ | IBV_ACCESS_REMOTE_WRITE | IBV_ACCESS_REMOTE_ATOMIC,
      .port_num = 1};
  const int guard = type == IBV_QPT_UD ? IBV_QP_QKEY : IBV_QP_ACCESS_FLAGS;
  expect(ibv_modify_qp(qp, &init, IBV_QP_STATE | IBV_QP_PKEY_INDEX | IBV_QP_PORT | guard) == 0);
}

void VerbsEnd::close() const {
  expect(ibv_destroy_qp(qp) == 0 && ibv_destroy_cq(cq) == 0 && ibv_destroy_comp_channel(channel) == 0);
  expect(ibv_dereg_mr(region) == 0 && ibv_dealloc_pd(pd) == 0 && ibv_close_device(context) == 0);
}

VerbsAddress VerbsEnd::address() const {
  ibv_port_attr port{};
  expect(ibv_query_port(context, 1, &port) == 0);
  return {port.lid, qp->qp_num, piece(0, 0).addr, region->rkey};
}

void VerbsEnd::connect(const VerbsAddress& to, std::uint8_t rnr_retries) {
  peer = to;
  ibv_qp_attr path{.qp_state = IBV_QPS_RTR,
                   .path_mtu = IBV_MTU_2048,
                   .dest_qp_num = to.qpn,
                   .ah_attr = {.dlid = to.lid, .port_num = 1},
                   .max_rd_atomic = 1,
                   .max_dest_rd_atomic = 1,
                   .min_rnr_timer = 12,
                   .timeout = 14,
                   .retry_cnt = 7,
                   .rnr_retry = rnr_retries};
  int to_receive = IBV_QP_STATE;
  int to_send = IBV_QP_STATE | IBV_QP_SQ_PSN;
  if (qp->qp_type != IBV_QPT_UD) to_receive |= IBV_QP_AV | IBV_QP_PATH_MTU | IBV_QP_DEST_QPN | IBV_QP_RQ_PSN;
  if (qp->qp_type == IBV_QPT_RC) {
    to_receive |= IBV_QP_MAX_DEST_RD_ATOMIC | IBV_QP_MIN_RNR_TIMER;
    to_send |= IBV_QP_TIMEOUT | IBV_QP_RETRY_CNT | IBV_QP_RNR_RETRY | IBV_QP_MAX_QP_RD_ATOMIC;
  }
  expect(ibv_modify_qp(qp, &path, to_receive) == 0);
  path.qp_state = IBV_QPS_RTS;
  expect(ibv_modify_qp(qp, &path, to_send) == 0);
}

ibv_sge VerbsEnd::piece(std::size_t offset, std::uint32_t length) const {
  return {reinterpret_cast<std::uintptr_t>(&bytes[offset]), length, region->lkey};
}

ibv_send_wr VerbsEnd::request(ibv_wr_opcode opcode, ibv_sge& local, std::uint64_t id) const {
  return {.wr_id = id,
          .sg_list = &local,
          .num_sge = 1,
          .opcode = opcode,
          .send_flags = IBV_SEND_SIGNALED,
          .wr = {.rdma = {peer.buffer, peer.rkey}}};
}

int VerbsEnd::post(ibv_send_wr request) const {
  ibv_send_wr* bad = nullptr;
  return ibv_post_send(qp, &request, &bad);
}

int VerbsEnd::post_receive(ibv_sge into, std::uint64_t id) const {
  ibv_recv_wr request{.wr_id = id, .sg_list = &into, .num_sge = 1};
  ibv_recv_wr* bad = nullptr;
  return ibv_post_recv(qp, &request, &bad);
}

ibv_wc VerbsEnd::next() const {
  ibv_wc completion{};
  int found = 0;
  while (found == 0) found = ibv_poll_cq(cq, 1, &completion);
  expect(found == 1 && completion.qp_num == qp->qp_num);
  return completion;
}

ibv_wc_status VerbsEnd::run(const ibv_send_wr& request) const {
  expect(post(request) == 0);
  return next().status;
}

ibv_qp_state VerbsEnd::state() const {
  ibv_qp_attr attributes{};
  ibv_qp_init_attr created{};
  expect(ibv_query_qp(qp, &attributes, IBV_QP_STATE, &created) == 0);
  return attributes.qp_state;
}

ibv_event_type VerbsEnd::next_event() const {
  ibv_async_event event{};
  expect(ibv_get_async_event(context, &event) == 0);
  if (event.event_type == IBV_EVENT_CQ_ERR) {
    expect(event.element.cq == cq);
  } else if (event.event_type == IBV_EVENT_SRQ_LIMIT_REACHED) {
    expect(event.element.srq == qp->srq);
  } else {
    expect(event.element.qp == qp);
  }
  ibv_ack_async_event(&event);
  return event.event_type;
}

void VerbsEnd::fill() {
  for (std::size_t i = 0; i < bytes.size(); ++i) bytes[i] = static_cast<std::uint8_t>(1 + i % 251);
}

Connected::Connected(std::uint8_t rnr_retries, int second_device, ibv_qp_type type)
    : a(0, type), b(second_device, type) {
  a.connect(b.address(), rnr_retries);
  b.connect(a.address(), rnr_retries);
  a.fill();
}

bool Connected::arrived(std::ptrdiff_t from, std::ptrdiff_t to, std::ptrdiff_t length) const {
  return std::equal(a.bytes.begin() + from, a.bytes.begin() + from + length, b.bytes.begin() + to);
}

}  // namespace hcasim::test
