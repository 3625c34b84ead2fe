// Usage: exec_scenarios NAME. It exits with 0 if the verbs behave as their manual pages say.

#include <endian.h>
#include <fcntl.h>
#include <sys/mman.h>
#include <sys/socket.h>
#include <sys/wait.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <csignal>
#include <string_view>

#include "tests/bridges/exec/programs/verbs_end.hpp"

namespace hcasim::test {
namespace {

void transfers_between(Connected& ends) {
  auto& [a, b] = ends;
  std::array gather{a.piece(7, 5000), a.piece(20'000, 90'000)};
  ibv_send_wr send = a.request(IBV_WR_SEND_WITH_IMM, gather[0], 11);
  send.num_sge = 2;
  send.imm_data = htobe32(0x01020304);
  expect(b.post_receive(b.piece(100'001, 100'000), 12) == 0 && a.post(send) == 0);
  ibv_wc done = a.next();
  expect(done.status == IBV_WC_SUCCESS && done.wr_id == 11 && done.opcode == IBV_WC_SEND);
  done = b.next();
  expect(done.wr_id == 12 && done.opcode == IBV_WC_RECV && done.byte_len == 95'000);
  expect(done.wc_flags == IBV_WC_WITH_IMM && done.imm_data == send.imm_data);
  expect(ends.arrived(7, 100'001, 5000) && ends.arrived(20'000, 105'001, 90'000));
  expect(b.bytes[100'000] == 0 && b.bytes[195'001] == 0);

  ibv_sge local = a.piece(3, 70'000);
  expect(b.post_receive(b.piece(0, 0)) == 0 &&
         a.run(a.request(IBV_WR_RDMA_WRITE_WITH_IMM, local)) == IBV_WC_SUCCESS);
  done = b.next();
  expect(done.opcode == IBV_WC_RECV_RDMA_WITH_IMM && done.byte_len == 70'000 && ends.arrived(3, 0, 70'000));

  local = b.piece(200'000, 100'000);
  expect(b.run(b.request(IBV_WR_RDMA_READ, local)) == IBV_WC_SUCCESS && ends.arrived(0, 200'000, 100'000));

  // Inline data needs no key, and is copied by the time that the post returns.
  std::array<std::uint8_t, 3> unregistered{9, 8, 7};
  local = {reinterpret_cast<std::uintptr_t>(unregistered.data()), 3, 0};
  send = a.request(IBV_WR_RDMA_WRITE, local);
  send.send_flags |= IBV_SEND_INLINE;
  expect(a.post(send) == 0);
  unregistered = {};
  expect(a.next().opcode == IBV_WC_RDMA_WRITE && b.bytes[0] == 9 && b.bytes[2] == 7);
  a.close();
  b.close();
}

void transfers() {
  Connected ends;
  transfers_between(ends);
}

void loopback() {
  // The other device has QPs with the same numbers, which must get nothing.
  Connected ends(7, 0);
  const VerbsEnd first(1);
  const VerbsEnd second(1);
  transfers_between(ends);
  expect(first.bytes[0] == 0 && second.bytes[0] == 0 && second.state() == IBV_QPS_INIT);
}

void bad_rkey() {
  auto [a, b] = Connected();
  ibv_sge local = a.piece(0, 100);
  ibv_send_wr write = a.request(IBV_WR_RDMA_WRITE, local, 1);
  write.wr.rdma.rkey ^= 0x8000'0001;
  ibv_send_wr following = a.request(IBV_WR_RDMA_WRITE, local, 2);
  write.next = &following;
  expect(a.run(write) == IBV_WC_REM_ACCESS_ERR);
  const ibv_wc flushed = a.next();
  expect(flushed.wr_id == 2 && flushed.status == IBV_WC_WR_FLUSH_ERR && b.bytes[0] == 0);
  expect(b.next_event() == IBV_EVENT_QP_ACCESS_ERR && a.state() == IBV_QPS_ERR && b.state() == IBV_QPS_ERR);
}

void other_errors() {
  const auto status_of = [](auto spoil) {
    Connected ends(0);
    ibv_sge local = ends.a.piece(0, 100);
    ibv_send_wr request = ends.a.request(IBV_WR_RDMA_WRITE, local);
    spoil(ends.b, request);
    return ends.a.run(request);
  };
  expect(status_of([](VerbsEnd&, ibv_send_wr& write) { write.sg_list->lkey ^= 0x8000'0001; }) ==
         IBV_WC_LOC_PROT_ERR);
  expect(status_of([](VerbsEnd& b, ibv_send_wr& write) {
           write.wr.rdma.remote_addr += b.bytes.size() - 99;
         }) == IBV_WC_REM_ACCESS_ERR);
  expect(status_of([](VerbsEnd& b, ibv_send_wr&) { expect(ibv_dereg_mr(b.region) == 0); }) ==
         IBV_WC_REM_ACCESS_ERR);
  expect(status_of([](VerbsEnd&, ibv_send_wr& send) { send.opcode = IBV_WR_SEND; }) ==
         IBV_WC_RNR_RETRY_EXC_ERR);
  expect(status_of([](VerbsEnd& b, ibv_send_wr& send) {
           send.opcode = IBV_WR_SEND;
           expect(b.post_receive(b.piece(0, 99)) == 0);
         }) == IBV_WC_REM_INV_REQ_ERR);
}

void wrong_lid() {
  VerbsEnd a(0);
  VerbsEnd b(1);
  b.connect(a.address());
  VerbsAddress elsewhere = b.address();
  elsewhere.lid = 77;
  a.connect(elsewhere);
  ibv_sge local = a.piece(0, 8);
  expect(a.run(a.request(IBV_WR_RDMA_WRITE, local)) == IBV_WC_RETRY_EXC_ERR);
}

/// Eight flushed receives meet a CQ that was made for one.
void overrun() {
  VerbsEnd end(0);
  end.cq = ibv_create_cq(end.context, 1, nullptr, nullptr, 0);
  ibv_qp_init_attr wanted{
      .send_cq = end.cq, .recv_cq = end.cq, .cap = {1, 8, 1, 1, 0}, .qp_type = IBV_QPT_RC};
  end.qp = ibv_create_qp(end.pd, &wanted);
  ibv_qp_attr change{.qp_state = IBV_QPS_INIT, .port_num = 1};
  expect(ibv_modify_qp(end.qp, &change,
                       IBV_QP_STATE | IBV_QP_PKEY_INDEX | IBV_QP_PORT | IBV_QP_ACCESS_FLAGS) == 0);
  for (int i = 0; i < 8; ++i) expect(end.post_receive(end.piece(0, 8)) == 0);
  change.qp_state = IBV_QPS_ERR;
  expect(ibv_modify_qp(end.qp, &change, IBV_QP_STATE) == 0 && end.next_event() == IBV_EVENT_CQ_ERR);
}

void windows() {
  Connected ends;
  auto& [a, b] = ends;
  ibv_mw* window = ibv_alloc_mw(b.pd, IBV_MW_TYPE_1);
  expect(window != nullptr);
  const std::uint32_t unbound_key = window->rkey;
  ibv_mw_bind bind{5, IBV_SEND_SIGNALED, {b.region, b.address().buffer, 4096, IBV_ACCESS_REMOTE_WRITE}};
  expect(ibv_bind_mw(b.qp, window, &bind) == 0 && window->rkey != unbound_key);
  const ibv_wc bound = b.next();
  expect(bound.status == IBV_WC_SUCCESS && bound.opcode == IBV_WC_BIND_MW && bound.wr_id == 5);
  a.peer.rkey = window->rkey;
  ibv_sge local = a.piece(0, 4096);
  expect(a.run(a.request(IBV_WR_RDMA_WRITE, local)) == IBV_WC_SUCCESS && ends.arrived(0, 0, 4096));
  expect(ibv_dereg_mr(b.region) == EBUSY);

  bind.bind_info = {};
  expect(ibv_bind_mw(b.qp, window, &bind) == 0 && b.next().status == IBV_WC_SUCCESS);
  expect(a.run(a.request(IBV_WR_RDMA_WRITE, local)) == IBV_WC_REM_ACCESS_ERR && ibv_dealloc_mw(window) == 0);
  b.close();
}

void events() {
  Connected ends;
  auto& [a, b] = ends;
  ibv_cq* cq = nullptr;
  void* cq_context = nullptr;
  ibv_sge local = a.piece(0, 8);
  ibv_send_wr send = a.request(IBV_WR_SEND, local);
  expect(b.post_receive(b.piece(0, 8)) == 0 && b.post_receive(b.piece(0, 8)) == 0 &&
         ibv_req_notify_cq(b.cq, 1) == 0);
  expect(a.run(send) == IBV_WC_SUCCESS && b.next().status == IBV_WC_SUCCESS && b.state() == IBV_QPS_RTS);
  ::fcntl(b.channel->fd, F_SETFL, O_NONBLOCK);
  expect(ibv_get_cq_event(b.channel, &cq, &cq_context) == -1 && errno == EAGAIN);

  ::fcntl(b.channel->fd, F_SETFL, 0);
  send.send_flags |= IBV_SEND_SOLICITED;
  expect(a.post(send) == 0 && ibv_get_cq_event(b.channel, &cq, &cq_context) == 0 && cq == b.cq &&
         cq_context == &b);
  ibv_ack_cq_events(cq, 1);
  b.close();
}

void refusals() {
  Connected ends;
  VerbsEnd& a = ends.a;
  const auto refused = [](const void* object, int error) { return object == nullptr && errno == error; };
  ibv_qp_init_attr wanted{
      .send_cq = a.cq, .recv_cq = a.cq, .cap = {1, 1, 1, 1, 0}, .qp_type = IBV_QPT_RAW_PACKET};
  ibv_alloc_dm_attr device_memory{.length = 64};
  ibv_cq_init_attr_ex extended{};
  expect(refused(ibv_create_qp(a.pd, &wanted), EOPNOTSUPP) &&
         refused(ibv_alloc_dm(a.context, &device_memory), EOPNOTSUPP));
  expect(refused(ibv_alloc_mw(a.pd, IBV_MW_TYPE_2), EOPNOTSUPP) &&
         refused(ibv_create_cq_ex(a.context, &extended), EOPNOTSUPP));
  expect(refused(ibv_create_cq(a.context, 1 << 30, nullptr, nullptr, 0), EINVAL));

  void* page = ::mmap(nullptr, 4096, PROT_READ, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
  expect(refused(ibv_reg_mr(a.pd, page, 4096, int{IBV_ACCESS_LOCAL_WRITE}), EFAULT) &&
         refused(ibv_reg_mr(a.pd, nullptr, 8, 0), EFAULT));
  expect(refused(ibv_reg_mr(a.pd, a.bytes.data(), 8, int{IBV_ACCESS_REMOTE_WRITE}), EINVAL));
  expect(ibv_dealloc_pd(a.pd) == EBUSY && ibv_destroy_cq(a.cq) == EBUSY &&
         ibv_destroy_comp_channel(a.channel) == EBUSY);

  wanted.qp_type = IBV_QPT_RC;
  ibv_qp* fresh = ibv_create_qp(a.pd, &wanted);
  ibv_qp_attr change{.qp_state = IBV_QPS_INIT, .port_num = 1};
  expect(ibv_modify_qp(fresh, &change, IBV_QP_STATE | IBV_QP_PORT) == EINVAL);
  change.qp_state = IBV_QPS_RTS;
  expect(ibv_modify_qp(fresh, &change, IBV_QP_STATE) == EINVAL && fresh->state == IBV_QPS_RESET);

  ibv_sge local = a.piece(0, 1000);
  ibv_send_wr write = a.request(IBV_WR_RDMA_WRITE, local);
  ibv_send_wr* bad = nullptr;
  expect(ibv_post_send(fresh, &write, &bad) == EINVAL && bad == &write);
  expect(a.post(a.request(IBV_WR_SEND_WITH_INV, local)) == EINVAL);
  std::vector<ibv_send_wr> list(VerbsEnd::depth + 1, write);
  write.send_flags |= IBV_SEND_INLINE;
  expect(a.post(write) == EINVAL);
  for (std::size_t i = 1; i < list.size(); ++i) list[i - 1].next = &list[i];
  expect(ibv_post_send(a.qp, list.data(), &bad) == ENOMEM && bad == &list.back());
  for (std::uint32_t i = 0; i < VerbsEnd::depth; ++i) expect(a.next().status == IBV_WC_SUCCESS);
}

/// The sender is ready long before its target, which then is slow to post a receive. One thread plays both.
void late_peer() {
  VerbsEnd a(0);
  VerbsEnd b(1);
  a.connect(b.address());
  ibv_sge local = a.piece(0, 8);
  expect(a.post(a.request(IBV_WR_SEND, local)) == 0);
  ::usleep(20'000);
  b.connect(a.address());
  ::usleep(100'000);
  expect(b.post_receive(b.piece(0, 8)) == 0);
  expect(a.next().status == IBV_WC_SUCCESS && b.next().byte_len == 8);
}

/// Connects to a child process, and kills it.
void outlive_peer(VerbsEnd& end) {
  std::array<int, 2> sockets{};
  expect(::socketpair(AF_UNIX, SOCK_SEQPACKET, 0, sockets.data()) == 0);
  VerbsAddress address = end.address();
  const pid_t child = ::fork();
  if (child == 0) {
    expect(ibv_alloc_pd(end.context) == nullptr && errno == EACCES);
    VerbsEnd doomed(1);
    doomed.connect(address);
    address = doomed.address();
    expect(::write(sockets[1], &address, sizeof address) > 0);
    doomed.next();
  }
  ::close(sockets[1]);
  expect(::read(sockets[0], &address, sizeof address) > 0);
  end.connect(address);
  ::kill(child, SIGKILL);
  ::waitpid(child, nullptr, 0);
}

void dead_target() {
  VerbsEnd end(0);
  outlive_peer(end);
  ibv_sge local = end.piece(0, 8);
  ibv_wc_status status = IBV_WC_SUCCESS;
  while (status == IBV_WC_SUCCESS) status = end.run(end.request(IBV_WR_RDMA_WRITE, local));
  // On a very slow machine the disconnect may come before the retries have run out.
  expect(status == IBV_WC_RETRY_EXC_ERR || status == IBV_WC_WR_FLUSH_ERR);
  // The lowest free number is the dead process's.
  expect(VerbsEnd(1).qp->qp_num == end.peer.qpn);
}

void dead_sender() {
  VerbsEnd end(0);
  expect(end.post_receive(end.piece(0, 8)) == 0);
  outlive_peer(end);
  expect(end.next().status == IBV_WC_WR_FLUSH_ERR && end.next_event() == IBV_EVENT_QP_FATAL);
}

}  // namespace
}  // namespace hcasim::test

int main(int argc, char** argv) {
  using namespace hcasim::test;
  Scenarios scenarios{{"transfers", transfers}, {"loopback", loopback},       {"wrong_lid", wrong_lid},
                      {"overrun", overrun},     {"bad_rkey", bad_rkey},       {"other_errors", other_errors},
                      {"windows", windows},     {"events", events},           {"refusals", refusals},
                      {"late_peer", late_peer}, {"dead_target", dead_target}, {"dead_sender", dead_sender}};
  scenarios.merge(transport_scenarios());
  scenarios.merge(object_scenarios());
  scenarios.merge(thread_scenarios());
  expect(argc == 2 && scenarios.contains(argv[1]));
  scenarios.find(argv[1])->second();
}
