#include <endian.h>

#include "bridges/exec/front/context.hpp"

namespace hcasim::exec {
namespace {

struct CreatedQp : WithPrivatePart<ibv_qp> {
  ibv_qp_init_attr created_with{};
};

}  // namespace

HCASIM_VERB ibv_qp* ibv_create_qp(ibv_pd* pd, ibv_qp_init_attr* wanted) {
  if (wanted->send_cq == nullptr || wanted->recv_cq == nullptr) return no_object(EINVAL);
  const QpArguments arguments{
      wanted->send_cq->handle, wanted->recv_cq->handle, wanted->cap,
      wanted->sq_sig_all != 0, wanted->qp_type,         wanted->srq != nullptr ? wanted->srq->handle : 0};
  Reply reply = call(pd->context, Verb::create_qp, pd->handle, Message().put(arguments));
  if (reply.error != 0) return no_object(reply.error);
  wanted->cap = reply.results.take<ibv_qp_cap>();
  ibv_qp* qp = new CreatedQp{{{.context = pd->context,
                               .qp_context = wanted->qp_context,
                               .pd = pd,
                               .send_cq = wanted->send_cq,
                               .recv_cq = wanted->recv_cq,
                               .srq = wanted->srq,
                               .handle = reply.handle,
                               .qp_num = reply.number,
                               .state = IBV_QPS_RESET,
                               .qp_type = wanted->qp_type}},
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
  return destroy_event_target(static_cast<CreatedQp*>(qp), Verb::destroy_qp);
}

HCASIM_VERB int ibv_attach_mcast(ibv_qp* qp, const ibv_gid* group, std::uint16_t /*lid*/) {
  return status(call(qp->context, Verb::attach_mcast, qp->handle, Message().put(*group)).error);
}

HCASIM_VERB int ibv_detach_mcast(ibv_qp* qp, const ibv_gid* group, std::uint16_t /*lid*/) {
  return status(call(qp->context, Verb::detach_mcast, qp->handle, Message().put(*group)).error);
}

HCASIM_VERB ibv_srq* ibv_create_srq(ibv_pd* pd, ibv_srq_init_attr* wanted) {
  const Reply reply = call(pd->context, Verb::create_srq, pd->handle, Message().put(wanted->attr));
  if (reply.error != 0) return no_object(reply.error);
  auto* srq = new WithPrivatePart<ibv_srq>{{pd->context, wanted->srq_context, pd, reply.handle}};
  opened(pd->context).targets.add(srq->handle, srq);
  return srq;
}

HCASIM_VERB int ibv_modify_srq(ibv_srq* srq, ibv_srq_attr* attributes, int mask) {
  if ((mask & ~IBV_SRQ_LIMIT) != 0) return status(EINVAL);  // An SRQ keeps its size.
  if (mask == 0) return 0;
  return status(
      call(srq->context, Verb::modify_srq, srq->handle, Message().put(attributes->srq_limit)).error);
}

HCASIM_VERB int ibv_query_srq(ibv_srq* srq, ibv_srq_attr* attributes) {
  Reply reply = call(srq->context, Verb::query_srq, srq->handle);
  if (reply.error == 0) *attributes = reply.results.take<ibv_srq_attr>();
  return status(reply.error);
}

HCASIM_VERB int ibv_destroy_srq(ibv_srq* srq) {
  return destroy_event_target(static_cast<WithPrivatePart<ibv_srq>*>(srq), Verb::destroy_srq);
}

HCASIM_VERB ibv_ah* ibv_create_ah(ibv_pd* pd, ibv_ah_attr* attributes) {
  const Reply reply = call(pd->context, Verb::create_ah, pd->handle, Message().put(*attributes));
  if (reply.error != 0) return no_object(reply.error);
  return new ibv_ah{pd->context, pd, reply.handle};
}

HCASIM_VERB int ibv_destroy_ah(ibv_ah* address) { return destroy(address, Verb::destroy_ah); }

HCASIM_VERB int ibv_init_ah_from_wc(ibv_context* /*context*/, std::uint8_t port, ibv_wc* received,
                                    ibv_grh* header, ibv_ah_attr* back) {
  *back = {.dlid = received->slid, .sl = received->sl, .port_num = port};
  if ((received->wc_flags & IBV_WC_GRH) == 0) return 0;
  const std::uint32_t class_and_flow = be32toh(header->version_tclass_flow);
  back->is_global = 1;
  back->grh = {.dgid = header->sgid,
               .flow_label = class_and_flow & 0xFFFFF,
               .hop_limit = header->hop_limit,
               .traffic_class = static_cast<std::uint8_t>(class_and_flow >> 20)};
  return 0;
}

HCASIM_VERB ibv_ah* ibv_create_ah_from_wc(ibv_pd* pd, ibv_wc* received, ibv_grh* header, std::uint8_t port) {
  ibv_ah_attr back{};
  ibv_init_ah_from_wc(pd->context, port, received, header, &back);
  return ibv_create_ah(pd, &back);
}

}  // namespace hcasim::exec
