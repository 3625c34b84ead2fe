// A verbs provider for the recorder's tests. It moves no data, and completes work as it is posted: a send
// goes to the oldest receive of its own QP. It refuses work without a buffer list.

#include <infiniband/verbs.h>

#include <cstdint>
#include <deque>

#undef ibv_reg_mr

namespace {

struct LoopbackQp : ibv_qp_ex {
  std::deque<std::uint64_t> receives;
};
struct LoopbackCq : ibv_cq_ex {
  ibv_wc current{};
  std::deque<ibv_wc> completions;
};

LoopbackQp& loopback(ibv_qp* qp) { return *reinterpret_cast<LoopbackQp*>(qp); }
LoopbackCq& loopback(ibv_cq* cq) { return *reinterpret_cast<LoopbackCq*>(cq); }

void complete(ibv_qp* qp, std::uint64_t id, ibv_wc_opcode opcode, std::uint32_t bytes) {
  loopback(qp->send_cq)
      .completions.push_back({.wr_id = id, .opcode = opcode, .byte_len = bytes, .qp_num = qp->qp_num});
}

int post_send(ibv_qp* qp, ibv_send_wr* work, ibv_send_wr** bad) {
  std::deque<std::uint64_t>& receives = loopback(qp).receives;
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
  loopback(qp).receives.push_back(work->wr_id);
  return 0;
}

int poll_cq(ibv_cq* cq, int /*most*/, ibv_wc* completion) {
  std::deque<ibv_wc>& completions = loopback(cq).completions;
  if (completions.empty()) return 0;
  *completion = completions.front();
  completions.pop_front();
  return 1;
}

int bind_mw(ibv_qp* qp, ibv_mw* /*window*/, ibv_mw_bind* bind) {
  if ((bind->send_flags & IBV_SEND_SIGNALED) != 0) complete(qp, bind->wr_id, IBV_WC_BIND_MW, 0);
  return 0;
}

void extended_rdma(ibv_qp_ex* qp, std::uint32_t /*rkey*/, std::uint64_t /*address*/) {
  if ((qp->wr_flags & IBV_SEND_SIGNALED) != 0) complete(&qp->qp_base, qp->wr_id, IBV_WC_RDMA_WRITE, 0);
}

const ibv_wc& current_of(ibv_cq_ex* cq) { return static_cast<LoopbackCq*>(cq)->current; }

int next_poll(ibv_cq_ex* cq) {
  if (poll_cq(ibv_cq_ex_to_cq(cq), 1, &static_cast<LoopbackCq*>(cq)->current) == 0) return ENOENT;
  cq->wr_id = current_of(cq).wr_id;
  return 0;
}

ibv_cq_ex* create_cq_ex(ibv_context* context, ibv_cq_init_attr_ex* /*wanted*/) {
  return new LoopbackCq{
      {.context = context,
       .start_poll = [](ibv_cq_ex* cq, ibv_poll_cq_attr* /*unused*/) { return next_poll(cq); },
       .next_poll = next_poll,
       .read_opcode = [](ibv_cq_ex* cq) { return current_of(cq).opcode; },
       .read_byte_len = [](ibv_cq_ex* cq) { return current_of(cq).byte_len; },
       .read_qp_num = [](ibv_cq_ex* cq) { return current_of(cq).qp_num; },
       .read_wc_flags = [](ibv_cq_ex* cq) { return current_of(cq).wc_flags; }}};
}

}  // namespace

ibv_context* ibv_open_device(ibv_device* /*device*/) {
  auto* extended = new verbs_context{.create_cq_ex = create_cq_ex, .sz = sizeof(verbs_context)};
  extended->context = {.ops = {.alloc_mw =
                                   [](ibv_pd* pd, ibv_mw_type type) {
                                     return new ibv_mw{.context = pd->context, .pd = pd, .type = type};
                                   },
                               .bind_mw = bind_mw,
                               .dealloc_mw =
                                   [](ibv_mw* window) {
                                     delete window;
                                     return 0;
                                   },
                               .poll_cq = poll_cq,
                               .post_send = post_send,
                               .post_recv = post_recv},
                       .abi_compat = __VERBS_ABI_IS_EXTENDED};
  return &extended->context;
}

ibv_pd* ibv_alloc_pd(ibv_context* context) { return new ibv_pd{.context = context}; }

ibv_cq* ibv_create_cq(ibv_context* context, int /*depth*/, void* /*user*/, ibv_comp_channel* /*channel*/,
                      int /*vector*/) {
  return ibv_cq_ex_to_cq(create_cq_ex(context, nullptr));
}

ibv_qp* ibv_create_qp(ibv_pd* pd, ibv_qp_init_attr* attributes) {
  auto* qp = new LoopbackQp{
      {.qp_base = {.context = pd->context, .pd = pd, .send_cq = attributes->send_cq, .qp_num = 1},
       .wr_rdma_read = extended_rdma,
       .wr_rdma_write = extended_rdma,
       .wr_set_sge_list = [](ibv_qp_ex* /*qp*/, size_t /*count*/, const ibv_sge* /*list*/) {},
       .wr_start = [](ibv_qp_ex* /*qp*/) {},
       .wr_complete = [](ibv_qp_ex* /*qp*/) { return 0; },
       .wr_abort = [](ibv_qp_ex* /*qp*/) {}}};
  return &qp->qp_base;
}

ibv_qp_ex* ibv_qp_to_qp_ex(ibv_qp* qp) { return &loopback(qp); }

/// Any change is a reset.
int ibv_modify_qp(ibv_qp* qp, ibv_qp_attr* /*attributes*/, int /*mask*/) {
  loopback(qp).receives.clear();
  return 0;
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
