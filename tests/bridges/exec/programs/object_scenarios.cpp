// Making, changing and outliving SRQs, CQs, QPs and regions.
#include <sys/mman.h>

#include <array>
#include <cerrno>

#include "tests/bridges/exec/programs/verbs_end.hpp"

namespace hcasim::test {
namespace {

void shared_receives() {
  VerbsEnd a(0);
  VerbsEnd b(1);
  ibv_srq_init_attr wanted{.attr = {.max_wr = 4, .max_sge = 2}};
  ibv_srq* srq = ibv_create_srq(b.pd, &wanted);
  expect(srq != nullptr && wanted.attr.max_wr >= 4 && wanted.attr.max_sge >= 2);
  b.create_qp(IBV_QPT_RC, srq);
  a.connect(b.address());
  b.connect(a.address());
  a.fill();
  for (std::uint64_t id = 0; id < 3; ++id) {
    std::array scatter{b.piece(100 * id, 10), b.piece(1000 + 100 * id, 90)};
    ibv_recv_wr receive{.wr_id = id, .sg_list = scatter.data(), .num_sge = 2};
    ibv_recv_wr* bad = nullptr;
    expect(ibv_post_srq_recv(srq, &receive, &bad) == 0);
  }
  ibv_srq_attr limit{.srq_limit = 2};
  expect(ibv_modify_srq(srq, &limit, IBV_SRQ_LIMIT) == 0 && ibv_query_srq(srq, &limit) == 0 &&
         limit.srq_limit == 2);
  ibv_sge local = a.piece(0, 50);
  for (std::uint64_t id = 0; id < 2; ++id) {
    expect(a.run(a.request(IBV_WR_SEND, local)) == IBV_WC_SUCCESS && b.next().wr_id == id);
    expect(b.bytes[100 * id + 9] == a.bytes[9] && b.bytes[1000 + 100 * id] == a.bytes[10]);
  }
  expect(b.next_event() == IBV_EVENT_SRQ_LIMIT_REACHED && ibv_query_srq(srq, &limit) == 0 &&
         limit.srq_limit == 0);
  ibv_qp_attr change{.qp_state = IBV_QPS_ERR};
  expect(ibv_modify_qp(b.qp, &change, IBV_QP_STATE) == 0 && b.next_event() == IBV_EVENT_QP_LAST_WQE_REACHED);
  expect(ibv_destroy_srq(srq) == EBUSY && ibv_destroy_qp(b.qp) == 0 && ibv_destroy_srq(srq) == 0);
}

/// Completions that wait in a CQ move with it, in order.
void resize() {
  auto [a, b] = Connected();
  ibv_sge local = a.piece(0, 8);
  std::uint64_t posted = 0;
  std::uint64_t polled = 0;
  for (const int size : {1000, 20, 64}) {
    for (int i = 0; i < 12; ++i)
      expect(b.post_receive(b.piece(0, 8), posted++) == 0 &&
             a.run(a.request(IBV_WR_SEND, local)) == IBV_WC_SUCCESS);
    expect(ibv_resize_cq(b.cq, 1) == EINVAL);
    expect(ibv_resize_cq(b.cq, size) == 0 && b.cq->cqe >= size && b.cq->cqe < 2 * size);
    while (polled < posted) expect(b.next().wr_id == polled++);
  }
}

void capacities() {
  auto [a, b] = Connected();
  ibv_device_attr_ex device{};
  expect(ibv_query_device_ex(a.context, nullptr, &device) == 0 && device.phys_port_cnt_ex == 2);

  // A WQE's size is a power of two, and what the entries leave of it can hold inline data.
  ibv_qp_init_attr wanted{.send_cq = a.cq, .recv_cq = a.cq, .cap = {3, 3, 3, 1, 0}, .qp_type = IBV_QPT_RC};
  a.qp = ibv_create_qp(a.pd, &wanted);
  expect(wanted.cap.max_send_wr >= 3 && wanted.cap.max_send_sge >= 3 &&
         wanted.cap.max_inline_data >= 3 * 16 - 4);
  ibv_qp_attr init{.qp_state = IBV_QPS_INIT, .port_num = 1};
  expect(ibv_modify_qp(a.qp, &init, IBV_QP_STATE | IBV_QP_PKEY_INDEX | IBV_QP_PORT | IBV_QP_ACCESS_FLAGS) ==
         0);
  b.create_qp(IBV_QPT_RC);
  a.connect(b.address());
  b.connect(a.address());
  ibv_sge local = a.piece(0, wanted.cap.max_inline_data);
  ibv_send_wr write = a.request(IBV_WR_RDMA_WRITE, local);
  write.send_flags |= IBV_SEND_INLINE;
  expect(a.run(write) == IBV_WC_SUCCESS && b.bytes[local.length - 1] == a.bytes[local.length - 1]);
  ++local.length;
  expect(a.post(write) == EINVAL);
}

void reregistration() {
  auto [a, b] = Connected();
  ibv_sge local = a.piece(0, 8);
  expect(ibv_rereg_mr(b.region, IBV_REREG_MR_CHANGE_TRANSLATION, nullptr, &b.bytes[8192], 100, 0) == 0);
  expect(b.region->addr == &b.bytes[8192] && b.region->length == 100);
  expect(b.region->rkey == a.peer.rkey);
  a.peer.buffer += 8192;
  expect(a.run(a.request(IBV_WR_RDMA_WRITE, local)) == IBV_WC_SUCCESS && b.bytes[8192] == a.bytes[0]);
  expect(ibv_rereg_mr(b.region, IBV_REREG_MR_CHANGE_ACCESS, nullptr, nullptr, 0, IBV_ACCESS_REMOTE_READ) ==
         0);
  expect(a.run(a.request(IBV_WR_RDMA_READ, local)) == IBV_WC_SUCCESS);
  expect(a.run(a.request(IBV_WR_RDMA_WRITE, local)) == IBV_WC_REM_ACCESS_ERR);
}

/// The fault of a registration cache that missed an munmap: the write goes to the old page.
void stale_registration() {
  auto [a, b] = Connected();
  constexpr int writable = PROT_READ | PROT_WRITE;
  auto* page =
      static_cast<std::uint8_t*>(::mmap(nullptr, 4096, writable, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0));
  const ibv_mr* stale = ibv_reg_mr(b.pd, page, 4096, all_rights);
  expect(stale != nullptr && ::munmap(page, 4096) == 0);
  expect(::mmap(page, 4096, writable, MAP_PRIVATE | MAP_ANONYMOUS | MAP_FIXED, -1, 0) == page);
  ibv_sge local = a.piece(0, 8);
  a.peer.buffer = reinterpret_cast<std::uintptr_t>(page);
  a.peer.rkey = stale->rkey;
  expect(a.run(a.request(IBV_WR_RDMA_WRITE, local)) == IBV_WC_SUCCESS && page[0] == 0);
  a.peer.rkey = ibv_reg_mr(b.pd, page, 4096, all_rights)->rkey;
  expect(a.run(a.request(IBV_WR_RDMA_WRITE, local)) == IBV_WC_SUCCESS && page[0] == a.bytes[0]);
}

}  // namespace

Scenarios object_scenarios() {
  return {{"shared_receives", shared_receives},
          {"resize", resize},
          {"capacities", capacities},
          {"reregistration", reregistration},
          {"stale_registration", stale_registration}};
}

}  // namespace hcasim::test
