// What RC's sends and RDMAs do not show: datagrams, multicast, UC and atomics.
#include <algorithm>
#include <cstring>

#include "tests/bridges/exec/programs/verbs_end.hpp"

namespace hcasim::test {
namespace {

/// A datagram's receive buffer begins with room for the global route header.
constexpr std::uint32_t grh_size = 40;

ibv_send_wr datagram(const VerbsEnd& from, ibv_sge& local, ibv_ah_attr to, std::uint32_t qpn) {
  to.port_num = 1;
  ibv_send_wr send = from.request(IBV_WR_SEND, local);
  send.wr.ud = {ibv_create_ah(from.pd, &to), qpn, VerbsEnd::qkey};
  expect(send.wr.ud.ah != nullptr);
  return send;
}

void datagrams() {
  Connected ends(7, 1, IBV_QPT_UD);
  auto& [a, b] = ends;
  ibv_sge local = a.piece(0, 2000);
  ibv_send_wr send = datagram(a, local, {.dlid = b.address().lid}, b.qp->qp_num);
  expect(b.post_receive(b.piece(0, 4096), 5) == 0);

  // One with the wrong Q_Key is sent, and dropped at the far end.
  ibv_send_wr wrong = send;
  wrong.wr.ud.remote_qkey ^= 1;
  expect(a.run(wrong) == IBV_WC_SUCCESS);
  local = a.piece(9, 1000);
  expect(a.run(send) == IBV_WC_SUCCESS);
  const ibv_wc done = b.next();
  expect(done.wr_id == 5 && done.byte_len == grh_size + 1000 && ends.arrived(9, grh_size, 1000));
  expect(done.src_qp == a.qp->qp_num && done.slid == a.address().lid && (done.wc_flags & IBV_WC_GRH) == 0);

  // One longer than the MTU fails, and stops only the send queue.
  local = a.piece(0, 2049);
  expect(a.run(send) == IBV_WC_LOC_LEN_ERR && a.state() == IBV_QPS_SQE);
  expect(ibv_destroy_ah(send.wr.ud.ah) == 0);
}

/// Needs three devices.
void multicast() {
  constexpr std::uint16_t group_lid = 0xC001;
  constexpr std::uint32_t all_members = 0xFF'FFFF;
  const ibv_gid group{.raw = {0xFF, 0x12, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 7}};
  VerbsEnd sender(0, IBV_QPT_UD);
  VerbsEnd stays(1, IBV_QPT_UD);
  VerbsEnd leaves(2, IBV_QPT_UD);
  sender.connect({});
  sender.fill();
  for (VerbsEnd* member : {&stays, &leaves}) {
    member->connect({});
    expect(ibv_attach_mcast(member->qp, &group, group_lid) == 0);
    expect(member->post_receive(member->piece(0, 200)) == 0 &&
           member->post_receive(member->piece(200, 200)) == 0);
  }
  ibv_sge local = sender.piece(0, 100);
  const ibv_send_wr send =
      datagram(sender, local, {.grh = {.dgid = group}, .dlid = group_lid, .is_global = 1}, all_members);
  expect(sender.run(send) == IBV_WC_SUCCESS);
  for (const VerbsEnd* member : {&stays, &leaves}) {
    expect((member->next().wc_flags & IBV_WC_GRH) != 0);
    ibv_grh header{};
    std::memcpy(&header, member->bytes.data(), sizeof header);
    expect(std::ranges::equal(header.dgid.raw, group.raw) &&
           member->bytes[grh_size + 99] == sender.bytes[99]);
  }
  expect(ibv_destroy_qp(leaves.qp) == EBUSY && ibv_detach_mcast(leaves.qp, &group, group_lid) == 0);
  expect(sender.run(send) == IBV_WC_SUCCESS && stays.next().byte_len == grh_size + 100);
  expect(leaves.state() == IBV_QPS_RTS && leaves.bytes[200 + grh_size] == 0);
}

void unreliable() {
  Connected ends(7, 1, IBV_QPT_UC);
  auto& [a, b] = ends;
  // With no receive posted a send is lost, and neither end hears of it.
  ibv_sge local = a.piece(0, 10'000);
  expect(a.run(a.request(IBV_WR_SEND, local)) == IBV_WC_SUCCESS);
  expect(b.state() == IBV_QPS_RTS && b.post_receive(b.piece(0, 0), 3) == 0);
  local = a.piece(5, 50'000);
  expect(a.run(a.request(IBV_WR_RDMA_WRITE_WITH_IMM, local)) == IBV_WC_SUCCESS);
  const ibv_wc done = b.next();
  expect(done.wr_id == 3 && done.opcode == IBV_WC_RECV_RDMA_WITH_IMM && ends.arrived(5, 0, 50'000));
  expect(a.post(a.request(IBV_WR_RDMA_READ, local)) == EINVAL);
}

void atomics() {
  Connected ends;
  VerbsEnd& a = ends.a;
  const auto word_of = [](const VerbsEnd& end) {
    std::uint64_t word = 0;
    std::memcpy(&word, end.bytes.data(), sizeof word);
    return word;
  };
  const auto run = [&](ibv_wr_opcode opcode, std::uint64_t operand, std::uint64_t swap,
                       std::uint64_t offset = 0) {
    ibv_sge local = a.piece(0, 8);
    ibv_send_wr request = a.request(opcode, local);
    request.wr.atomic = {a.peer.buffer + offset, operand, swap, a.peer.rkey};
    return a.run(request);
  };
  expect(run(IBV_WR_ATOMIC_FETCH_AND_ADD, 0x1FF, 0) == IBV_WC_SUCCESS && word_of(a) == 0);
  expect(run(IBV_WR_ATOMIC_FETCH_AND_ADD, 1, 0) == IBV_WC_SUCCESS && word_of(a) == 0x1FF);
  expect(run(IBV_WR_ATOMIC_CMP_AND_SWP, 7, 9) == IBV_WC_SUCCESS && word_of(a) == 0x200 &&
         word_of(ends.b) == 0x200);
  expect(run(IBV_WR_ATOMIC_CMP_AND_SWP, 0x200, 9) == IBV_WC_SUCCESS && word_of(a) == 0x200 &&
         word_of(ends.b) == 9);
  expect(run(IBV_WR_ATOMIC_FETCH_AND_ADD, 1, 0, 4) == IBV_WC_REM_INV_REQ_ERR);
}

}  // namespace

Scenarios transport_scenarios() {
  return {
      {"datagrams", datagrams}, {"multicast", multicast}, {"unreliable", unreliable}, {"atomics", atomics}};
}

}  // namespace hcasim::test
