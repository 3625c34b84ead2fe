// A verbs provider for the recorder's tests. It moves no data, and completes work as it is posted: a send
// goes to the oldest receive of its own QP. It refuses work without a buffer list.

#include <infiniband/verbs.h>

#include <cstdint>
#include <deque>

#undef ibv_reg_mr

namespace {

struct LoopbackQp : ibv_qp {
  std::deque<std::uint64_t> receives;
};
struct LoopbackCq : ibv_cq {
  std::deque<ibv_wc> completions;
};

void complete(ibv_qp* qp, std::uint64_t id, ibv_wc_opcode opcode, std::uint32_t bytes) {
  static_cast<LoopbackCq*>(qp->send_cq)
      ->completions.push_back({.wr_id = id, .opcode = opcode, .byte_len = bytes, .qp_num = qp->qp_num});
}

int post_send(ibv_qp* qp, ibv_send_wr* work, ibv_send_wr** bad) {
  std::deque<std::uint64_t>& receives = static_cast<LoopbackQp*>(qp)->receives;
  for (; work != nullptr; work = work->next) {
    if (work->sg_list == nullptr) {
      *bad = work;
      return EINVAL;
    }
    if (work->opcode == IBV_WR_SEND) {
      complete(qp, receives.front(), IBV_WC_RECV, work->sg_list->length);
      receives.pop_front();
    }
    if ((work->send_flags & IBV_SEND_SIGNALED) != 0) complete(qp, work->wr_id, IBV_WC_SEND, 0);
  }
  return 0;
}

int post_recv(ibv_qp* qp, ibv_recv_wr* work, ibv_recv_wr** /*bad*/) {
  static_cast<LoopbackQp*>(qp)->receives.push_back(work->wr_id);
  return 0;
}

int poll_cq(ibv_cq* cq, int /*most*/, ibv_wc* completion) {
  std::deque<ibv_wc>& completions = static_cast<LoopbackCq*>(cq)->completions;
  if (completions.empty()) return 0;
  *completion = completions.front();
  completions.pop_front();
  return 1;
}

}  // namespace

ibv_context* ibv_open_device(ibv_device* /*device*/) {
  return new ibv_context{
      .ops = {.alloc_mw =
                  [](ibv_pd* pd, ibv_mw_type type) {
                    return new ibv_mw{.context = pd->context, .pd = pd, .type = type};
                  },
              .bind_mw = [](ibv_qp* /*qp*/, ibv_mw* /*window*/, ibv_mw_bind* /*bind*/) { return 0; },
              .dealloc_mw =
                  [](ibv_mw* window) {
                    delete window;
                    return 0;
                  },
              .poll_cq = poll_cq,
              .post_send = post_send,
              .post_recv = post_recv}};
}

ibv_pd* ibv_alloc_pd(ibv_context* context) { return new ibv_pd{.context = context}; }

ibv_cq* ibv_create_cq(ibv_context* context, int /*depth*/, void* /*user*/, ibv_comp_channel* /*channel*/,
                      int /*vector*/) {
  return new LoopbackCq{{.context = context}, {}};
}

ibv_qp* ibv_create_qp(ibv_pd* pd, ibv_qp_init_attr* attributes) {
  return new LoopbackQp{{.context = pd->context, .pd = pd, .send_cq = attributes->send_cq, .qp_num = 1}, {}};
}

// As in libibverbs, one of these calls the other.
ibv_mr* ibv_reg_mr(ibv_pd* pd, void* address, size_t length, int access) {
  return ibv_reg_mr_iova2(pd, address, length, 0, access);
}

ibv_mr* ibv_reg_mr_iova2(ibv_pd* pd, void* address, size_t length, uint64_t /*iova*/, unsigned /*access*/) {
  return new ibv_mr{.context = pd->context, .pd = pd, .addr = address, .length = length};
}

int ibv_dereg_mr(ibv_mr* region) {
  delete region;
  return 0;
}
