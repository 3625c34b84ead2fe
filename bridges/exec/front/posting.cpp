#include <endian.h>

#include "bridges/exec/front/context.hpp"

namespace hcasim::exec {
namespace {

/// These return false, and add nothing, for a request that no WQE could hold.
bool add_work(Message& batch, Work work, const ibv_sge* list, int count) {
  if (count < 0) return false;
  const std::span entries(list, static_cast<std::size_t>(count));
  if ((work.flags & IBV_SEND_INLINE) == 0 || work.opcode == IBV_WR_RDMA_READ) {
    if (entries.size_bytes() > max_work_bytes) return false;
    work.entries = static_cast<std::uint32_t>(count);
    batch.put(work).put_bytes(std::as_bytes(entries));
    return true;
  }
  for (const ibv_sge& entry : entries) {
    if (entry.length > max_work_bytes - work.inline_bytes) return false;
    work.inline_bytes += entry.length;
  }
  batch.put(work);
  for (const ibv_sge& entry : entries) {
    // NOLINTNEXTLINE(performance-no-int-to-ptr): verbs give addresses as numbers
    batch.put_bytes({reinterpret_cast<const std::byte*>(entry.addr), entry.length});
  }
  return true;
}

bool add_work(Message& batch, const ibv_qp& qp, const ibv_send_wr& request) {
  Work work{.id = request.wr_id,
            .opcode = request.opcode,
            .flags = request.send_flags,
            .immediate = be32toh(request.imm_data)};
  if (qp.qp_type == IBV_QPT_UD) {
    if (request.wr.ud.ah == nullptr) return false;
    work.address = request.wr.ud.ah->handle;
    work.remote_qpn = request.wr.ud.remote_qpn;
    work.remote_qkey = request.wr.ud.remote_qkey;
  } else if (request.opcode == IBV_WR_ATOMIC_CMP_AND_SWP || request.opcode == IBV_WR_ATOMIC_FETCH_AND_ADD) {
    work.remote_address = request.wr.atomic.remote_addr;
    work.rkey = request.wr.atomic.rkey;
    work.compare_or_add = request.wr.atomic.compare_add;
    work.swap = request.wr.atomic.swap;
    work.flags &= ~static_cast<unsigned>(IBV_SEND_INLINE);
  } else {
    work.remote_address = request.wr.rdma.remote_addr;
    work.rkey = request.wr.rdma.rkey;
  }
  return add_work(batch, work, request.sg_list, request.num_sge);
}

bool add_work(Message& batch, const auto& /*queue*/, const ibv_recv_wr& request) {
  return add_work(batch, {request.wr_id}, request.sg_list, request.num_sge);
}

/// A list goes in one call, and so has one doorbell, unless it is too long for a message.
template <typename Request>
int post(const auto& queue, Verb verb, Request* next, Request** bad) {
  constexpr std::size_t full = Message::max_size - sizeof(Call) - sizeof(Work) - max_work_bytes;
  while (next != nullptr) {
    Message batch;
    for (const Request* request = next;
         request != nullptr && batch.unread().size() <= full && add_work(batch, queue, *request);) {
      request = request->next;
    }
    const Answer answer =
        batch.unread().empty() ? Answer{.error = EINVAL} : call(queue.context, verb, queue.handle, batch);
    for (std::uint32_t posted = 0; posted < answer.number; ++posted) next = next->next;
    if (answer.error != 0) {
      if (bad != nullptr) *bad = next;
      return status(answer.error);
    }
  }
  return 0;
}

}  // namespace

int post_send(ibv_qp* qp, ibv_send_wr* first, ibv_send_wr** bad) {
  return post(*qp, Verb::post_send, first, bad);
}

int post_recv(ibv_qp* qp, ibv_recv_wr* first, ibv_recv_wr** bad) {
  return post(*qp, Verb::post_recv, first, bad);
}

int post_srq_recv(ibv_srq* srq, ibv_recv_wr* first, ibv_recv_wr** bad) {
  return post(*srq, Verb::post_srq_recv, first, bad);
}

}  // namespace hcasim::exec
