// The verbs of CQs, SRQs, address handles and QPs.

#include "bridges/exec/server/user_context.hpp"
#include "bridges/exec/server/verbs_codes.hpp"

namespace hcasim::exec {

Answer UserContext::create_comp_channel(Invocation& invocation) {
  std::vector<Descriptor>& files = invocation.arguments.received;
  if (files.size() <= event_writer) return {EMFILE};
  card_.driver.charge_system_call();
  channels_.emplace(invocation.fresh, std::make_shared<EventPipe>(std::move(files[event_reader]),
                                                                  std::move(files[event_writer])));
  return {.handle = invocation.fresh};
}

Answer UserContext::create_cq(Invocation& invocation) {
  const auto wanted = invocation.arguments.take<CqArguments>();
  const std::shared_ptr<EventPipe> channel = find(channels_, wanted.channel);
  if (wanted.channel != 0 && !channel) return {EINVAL};
  Result<std::unique_ptr<Cq>> made =
      Cq::create(card_.driver, static_cast<std::uint32_t>(wanted.entries), true);
  if (!made) return answer_of(made.error());

  const auto queue = std::make_shared<CompletionQueue>(CompletionQueue{channel, *std::move(made)});
  queue->cq->on_event(
      [pipe = channel.get(), errors = events_.get(), handle = invocation.fresh](EventType event) {
        if (event == EventType::cq_error) {
          errors->send({handle, IBV_EVENT_CQ_ERR});
        } else if (pipe != nullptr) {
          pipe->send({handle});
        }
      });
  cqs_.emplace(invocation.fresh, queue);
  return {.handle = invocation.fresh, .number = queue->cq->capacity()};
}

Answer UserContext::on_cq(Invocation& invocation, CompletionQueue& queue) {
  if (invocation.call.verb == Verb::poll_cq) return poll_cq(invocation, queue);
  const int argument = invocation.arguments.take<int>();
  if (invocation.call.verb == Verb::req_notify_cq) {
    queue.cq->arm(argument != 0);
    return {};
  }
  const Errno error = queue.cq->resize(static_cast<std::uint32_t>(argument));
  // To a program, a size that would not hold the waiting completions is a bad argument.
  if (error == Errno::enomem && static_cast<std::uint32_t>(argument) < queue.cq->capacity()) return {EINVAL};
  return {.error = static_cast<int>(error), .number = queue.cq->capacity()};
}

Answer UserContext::poll_cq(Invocation& invocation, CompletionQueue& queue) {
  std::vector<Completion> found(static_cast<std::size_t>(
      std::clamp(invocation.arguments.take<std::int32_t>(), 0, max_completions_per_call)));
  found.resize(queue.cq->poll(found));
  if (found.empty()) queue.found_empty = sim_now();
  Answer answer;
  for (const Completion& completion : found) {
    if (completion.qp->owner == nullptr) continue;
    invocation.results.put(
        static_cast<QueuePair*>(completion.qp->owner)->complete(invocation.who, completion));
    ++answer.number;
  }
  return answer;
}

Answer UserContext::create_srq(Invocation& invocation) {
  const auto wanted = invocation.arguments.take<ibv_srq_attr>();
  const std::shared_ptr<Domain> domain = find(pds_, invocation.call.object);
  if (!domain) return {EINVAL};
  Result<std::unique_ptr<Srq>> made = Srq::create(*domain->pd, wanted.max_wr, wanted.max_sge);
  if (!made) return answer_of(made.error());
  (*made)->on_limit([events = events_.get(), handle = invocation.fresh] {
    events->send({handle, IBV_EVENT_SRQ_LIMIT_REACHED});
  });
  srqs_.emplace(invocation.fresh,
                std::make_shared<SharedQueue>(SharedQueue{domain, *std::move(made), wanted}));
  return {.handle = invocation.fresh};
}

Answer UserContext::on_srq(Invocation& invocation, SharedQueue& queue) {
  if (invocation.call.verb == Verb::post_srq_recv)
    return queue.receives.post(*queue.srq, invocation.arguments);
  if (invocation.call.verb == Verb::modify_srq)
    return answer_of(queue.srq->arm(invocation.arguments.take<std::uint32_t>()));
  Result<SrqContext> context = queue.srq->query();
  if (context)
    invocation.results.put(ibv_srq_attr{queue.attributes.max_wr, queue.attributes.max_sge, context->limit});
  return answer_of(context.error());
}

Answer UserContext::create_ah(Invocation& invocation, Domain& domain) const {
  const auto wanted = invocation.arguments.take<ibv_ah_attr>();
  if (wanted.is_global != 0 && wanted.grh.sgid_index >= card_.description.port.gid_tbl_len) return {EINVAL};
  Result<DatagramSegment> address =
      domain.address_book.add({.port = wanted.port_num, .lid = Lid{wanted.dlid}, .route = route_of(wanted)});
  if (!address) return answer_of(address.error());
  domain.addresses.emplace(invocation.fresh, *address);
  return {.handle = invocation.fresh};
}

Answer UserContext::destroy_ah(Handle address) {
  for (const auto& [handle, domain] : pds_) {
    const auto entry = domain->addresses.extract(address);
    if (entry.empty()) continue;
    domain->address_book.remove(entry.mapped());
    return {};
  }
  return {EINVAL};
}

Answer UserContext::create_qp(Invocation& invocation) {
  const auto wanted = invocation.arguments.take<QpArguments>();
  QueuePair::Parts parts{find(pds_, invocation.call.object), find(cqs_, wanted.send_cq),
                         find(cqs_, wanted.receive_cq), events_, find(srqs_, wanted.srq)};
  const ibv_qp_cap& cap = wanted.capacity;
  const std::optional<Transport> transport = transport_for(wanted.type);
  if (!transport) return {EOPNOTSUPP};
  if (!parts.domain || !parts.send_cq || !parts.receive_cq || (wanted.srq != 0 && !parts.shared) ||
      cap.max_inline_data > max_work_bytes)
    return {EINVAL};
  Srq* srq = parts.shared ? parts.shared->srq.get() : nullptr;
  const bool receives = srq == nullptr;
  const QpCapacity given =
      filled_up({cap.max_send_wr, receives ? cap.max_recv_wr : 0, cap.max_send_sge,
                 receives ? cap.max_recv_sge : 0, cap.max_inline_data, wanted.signal_all, srq, *transport},
                card_.driver.device().limits);
  invocation.results.put(ibv_qp_cap{given.send_depth, given.receive_depth, given.max_gather,
                                    receives ? given.max_scatter : 0, given.max_inline});
  Result<std::unique_ptr<Qp>> made =
      Qp::create(*parts.domain->pd, *parts.send_cq->cq, *parts.receive_cq->cq, given);
  if (!made) return answer_of(made.error());
  const auto qp = std::make_shared<QueuePair>(card_, trace_, std::move(parts), *std::move(made), wanted.type,
                                              invocation.fresh);
  qps_.emplace(invocation.fresh, qp);
  card_.qps[qp->number()] = qp;
  return {.handle = invocation.fresh, .number = qp->number()};
}

Answer UserContext::on_qp(Invocation& invocation, QueuePair& qp) {
  switch (invocation.call.verb) {
    case Verb::modify_qp:
      return {qp.modify(invocation.arguments.take<ModifyArguments>())};
    case Verb::query_qp: {
      ibv_qp_attr attributes{};
      const int error = qp.query(attributes);
      invocation.results.put(attributes);
      return {error};
    }
    case Verb::attach_mcast:
      return {qp.attach(driver_gid(invocation.arguments.take<ibv_gid>()))};
    case Verb::detach_mcast:
      return {qp.detach(driver_gid(invocation.arguments.take<ibv_gid>()))};
    case Verb::post_send:
      return qp.post_send(invocation.who, invocation.arguments);
    case Verb::post_recv:
      return qp.post_receive(invocation.arguments);
    case Verb::bind_mw:
      return bind_mw(invocation, qp);
    default:
      return {EINVAL};
  }
}

}  // namespace hcasim::exec
