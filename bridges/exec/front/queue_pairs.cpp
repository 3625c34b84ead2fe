#include <endian.h>

#include "bridges/exec/front/context.hpp"

namespace hcasim::exec {
namespace {

struct CreatedQp : ibv_qp {
  ibv_qp_init_attr created_with{};
};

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

bool add_work(Message& batch, const ibv_send_wr& request) {
  const Work work{request.wr_id,  request.wr.rdma.remote_addr, request.wr.rdma.rkey,
                  request.opcode, request.send_flags,          be32toh(request.imm_data)};
  return add_work(batch, work, request.sg_list, request.num_sge);
}

bool add_work(Message& batch, const ibv_recv_wr& request) {
  return add_work(batch, {request.wr_id}, request.sg_list, request.num_sge);
}

/// A list goes in one call, and so has one doorbell, unless it is too long for a message.
template <typename Request>
int post(ibv_qp* qp, Verb verb, Request* next, Request** bad) {
  constexpr std::size_t full = Message::max_size - sizeof(Call) - sizeof(Work) - max_work_bytes;
  while (next != nullptr) {
    Message batch;
    for (const Request* request = next;
         request != nullptr && batch.unread().size() <= full && add_work(batch, *request);) {
      request = request->next;
    }
    const Answer answer =
        batch.unread().empty() ? Answer{.error = EINVAL} : call(qp->context, verb, qp->handle, batch);
    for (std::uint32_t posted = 0; posted < answer.number; ++posted) next = next->next;
    if (answer.error != 0) {
      if (bad != nullptr) *bad = next;
      return status(answer.error);
    }
  }
  return 0;
}

}  // namespace

HCASIM_VERB ibv_qp* ibv_create_qp(ibv_pd* pd, ibv_qp_init_attr* wanted) {
  if (wanted->qp_type != IBV_QPT_RC) return no_object(EOPNOTSUPP);
  if (wanted->send_cq == nullptr || wanted->recv_cq == nullptr || wanted->srq != nullptr)
    return no_object(EINVAL);
  const QpArguments arguments{wanted->send_cq->handle, wanted->recv_cq->handle, wanted->cap,
                              wanted->sq_sig_all != 0};
  const Reply reply = call(pd->context, Verb::create_qp, pd->handle, Message().put(arguments));
  if (reply.error != 0) return no_object(reply.error);
  ibv_qp* qp = new CreatedQp{{.context = pd->context,
                              .qp_context = wanted->qp_context,
                              .pd = pd,
                              .send_cq = wanted->send_cq,
                              .recv_cq = wanted->recv_cq,
                              .handle = reply.handle,
                              .qp_num = reply.number,
                              .state = IBV_QPS_RESET,
                              .qp_type = IBV_QPT_RC},
                             *wanted};
  opened(pd->context).targets.add(qp->handle, qp);
  return qp;
}

HCASIM_VERB int ibv_modify_qp(ibv_qp* qp, ibv_qp_attr* attributes, int mask) {
  const int error =
      call(qp->context, Verb::modify_qp, qp->handle, Message().put(ModifyArguments{*attributes, mask})).error;
  if (error == 0 && (mask & IBV_QP_STATE) != 0) qp->state = attributes->qp_state;
  return status(error);
}

HCASIM_VERB int ibv_query_qp(ibv_qp* qp, ibv_qp_attr* attributes, int mask, ibv_qp_init_attr* created_with) {
  Reply reply = call(qp->context, Verb::query_qp, qp->handle);
  if (reply.error != 0) return status(reply.error);
  *created_with = static_cast<CreatedQp*>(qp)->created_with;
  *attributes = reply.results.take<ibv_qp_attr>();
  attributes->cap = created_with->cap;
  if ((mask & IBV_QP_STATE) != 0) qp->state = attributes->qp_state;
  return 0;
}

HCASIM_VERB int ibv_destroy_qp(ibv_qp* qp) {
  if (const int error = call(qp->context, Verb::destroy_qp, qp->handle).error; error != 0)
    return status(error);
  opened(qp->context).targets.remove(qp->handle);
  delete static_cast<CreatedQp*>(qp);
  return 0;
}

int post_send(ibv_qp* qp, ibv_send_wr* first, ibv_send_wr** bad) {
  return post(qp, Verb::post_send, first, bad);
}
int post_recv(ibv_qp* qp, ibv_recv_wr* first, ibv_recv_wr** bad) {
  return post(qp, Verb::post_recv, first, bad);
}

}  // namespace hcasim::exec
