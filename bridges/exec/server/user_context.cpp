#include "bridges/exec/server/user_context.hpp"

#include <sys/syscall.h>

namespace hcasim::exec {
namespace {

constexpr Answer invalid{EINVAL};

Answer answer_of(Errno error) { return {error == Errno::enosys ? EOPNOTSUPP : static_cast<int>(error)}; }

/// The table is in order again before the object's destructor can sleep.
Answer destroy_unless(auto& table, Handle handle, auto is_busy) {
  const auto found = table.find(handle);
  if (found == table.end()) return invalid;
  if (is_busy(found->second)) return {EBUSY};
  table.extract(found);
  return {};
}

Answer destroy_in(auto& table, Handle handle) {
  return destroy_unless(table, handle, [](const auto& /*object*/) { return false; });
}

}  // namespace

UserContext::UserContext(Card& card, RunTrace& trace, std::int32_t process, std::vector<Descriptor> files)
    : card_(card),
      trace_(trace),
      process_(process),
      lifeline_(std::move(files[lifeline])),
      // A forked child keeps the lifeline open. Before Linux 5.3 that is all there is.
      process_file_(static_cast<int>(::syscall(SYS_pidfd_open, process, 0))),
      memory_(card, std::move(files[own_memory])),
      events_(std::make_shared<EventPipe>(std::move(files[event_reader]), std::move(files[event_writer]))) {}

bool UserContext::take_notified() {
  bool notified = events_->take_sent();
  for (const auto& [handle, channel] : channels_) notified = channel->take_sent() || notified;
  return notified;
}

std::vector<std::shared_ptr<QueuePair>> UserContext::peers() const {
  std::vector<std::shared_ptr<QueuePair>> found;
  for (const auto& [handle, qp] : qps_) {
    const std::shared_ptr<QueuePair> target = qp->target();
    if (target && target->target() == qp) found.push_back(target);
  }
  return found;
}

bool UserContext::polls_again(Handle cq) const {
  const std::shared_ptr<CompletionQueue> queue = find(cqs_, cq);
  return queue && queue->found_empty == sim_now();
}

Answer UserContext::carry_out(Invocation& invocation) {
  const Handle object = invocation.call.object;
  switch (invocation.call.verb) {
    case Verb::alloc_pd:
      return alloc_pd(invocation);
    case Verb::dealloc_pd:
      return destroy_unless(pds_, object,
                            [](const auto& pd) { return pd->members() != 0 || pd.use_count() > 1; });
    case Verb::reg_mr:
      return reg_mr(invocation);
    case Verb::dereg_mr:
      return dereg_mr(invocation);
    case Verb::alloc_mw:
      return alloc_mw(invocation);
    case Verb::dealloc_mw:
      return destroy_in(windows_, object);
    case Verb::create_comp_channel:
      return create_comp_channel(invocation);
    case Verb::destroy_comp_channel:
      return destroy_unless(channels_, object, [](const auto& channel) { return channel.use_count() > 1; });
    case Verb::create_cq:
      return create_cq(invocation);
    case Verb::destroy_cq:
      return destroy_unless(cqs_, object, [](const auto& cq) { return cq->users != 0; });
    case Verb::req_notify_cq: {
      const std::shared_ptr<CompletionQueue> queue = find(cqs_, object);
      if (queue) queue->cq->arm(invocation.arguments.take<int>() != 0);
      return queue ? Answer{} : invalid;
    }
    case Verb::poll_cq: {
      const std::shared_ptr<CompletionQueue> queue = find(cqs_, object);
      return queue ? poll_cq(invocation, *queue) : invalid;
    }
    case Verb::create_qp:
      return create_qp(invocation);
    case Verb::destroy_qp:
      return destroy_in(qps_, object);
    default: {
      const std::shared_ptr<QueuePair> qp = find_qp(object);
      return qp ? on_qp(invocation, *qp) : invalid;
    }
  }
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
    case Verb::post_send:
      return qp.post_send(invocation.who, invocation.arguments);
    case Verb::post_recv:
      return qp.post_receive(invocation.arguments);
    case Verb::bind_mw:
      return bind_mw(invocation, qp);
    default:
      return invalid;
  }
}

void UserContext::record(const Invocation& invocation, Event event) const {
  trace_.add(invocation.who, std::move(event), invocation.begin, card_.node.cpu.now());
}

Answer UserContext::alloc_pd(const Invocation& invocation) {
  Result<std::unique_ptr<ProtectionDomain>> pd = ProtectionDomain::create(card_.driver, &memory_.space());
  if (!pd) return answer_of(pd.error());
  pds_.emplace(invocation.fresh, *std::move(pd));
  return {.handle = invocation.fresh};
}

Answer UserContext::reg_mr(Invocation& invocation) {
  const auto wanted = invocation.arguments.take<RegionArguments>();
  const VirtualAddress address{wanted.address};
  const auto rights =
      static_cast<Access>(wanted.access & raw(remote_rights | Access::local_write | Access::bind));
  const std::shared_ptr<ProtectionDomain> pd = find(pds_, invocation.call.object);
  if (!pd || memory_.space().ensure_mapped(address, wanted.length) != Errno::ok) return invalid;
  Result<MemoryRegion> region = hcasim::reg_mr(*pd, address, wanted.length, rights);
  if (!region) return answer_of(region.error());

  memory_.back(address, wanted.length);
  const Key key = region->key();
  regions_.emplace(invocation.fresh, std::make_shared<MemoryRegion>(*std::move(region)));
  record(invocation, {.kind = EventKind::reg,
                      .rights = rights,
                      .size = wanted.length,
                      .address = address,
                      .tag = invocation.fresh});
  return {.handle = invocation.fresh, .number = key.value};
}

Answer UserContext::dereg_mr(const Invocation& invocation) {
  auto entry = regions_.extract(invocation.call.object);
  if (!entry) return invalid;
  const Errno error = entry.mapped()->deregister();
  if (error == Errno::ebusy) {
    regions_.insert(std::move(entry));
  } else {
    record(invocation, {.kind = EventKind::dereg, .tag = invocation.call.object});
  }
  return answer_of(error);
}

Answer UserContext::alloc_mw(const Invocation& invocation) {
  const std::shared_ptr<ProtectionDomain> pd = find(pds_, invocation.call.object);
  if (!pd) return invalid;
  Result<Window> window = Window::allocate(*pd);
  if (!window) return answer_of(window.error());
  const Key key = window->key();
  windows_.emplace(invocation.fresh, std::make_shared<Window>(*std::move(window)));
  return {.handle = invocation.fresh, .number = key.value};
}

Answer UserContext::bind_mw(Invocation& invocation, QueuePair& qp) {
  const auto bind = invocation.arguments.take<BindArguments>();
  const std::shared_ptr<Window> window = find(windows_, bind.window);
  const std::shared_ptr<MemoryRegion> region = find(regions_, bind.region);
  const bool unbinds = bind.range.length == 0;
  if (!window || (!region && !unbinds)) return invalid;
  const VirtualAddress address{bind.range.address};
  const auto rights = static_cast<Access>(bind.range.access & raw(remote_rights));
  const SendRequest request =
      unbinds ? window->unbind() : window->bind(region->key(), address, bind.range.length, rights);
  if (const int error = qp.post_bind(request, bind.id, bind.flags); error != 0) return {error};
  record(invocation, {.kind = EventKind::bind,
                      .rights = rights,
                      .size = bind.range.length,
                      .address = address,
                      .tag = bind.window,
                      .region = bind.region});
  return {.number = request.key.value};
}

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
  if (wanted.channel != 0 && !channel) return invalid;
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

Answer UserContext::create_qp(Invocation& invocation) {
  const auto wanted = invocation.arguments.take<QpArguments>();
  QueuePair::Parts parts{find(pds_, invocation.call.object), find(cqs_, wanted.send_cq),
                         find(cqs_, wanted.receive_cq), events_};
  const ibv_qp_cap& cap = wanted.capacity;
  if (!parts.pd || !parts.send_cq || !parts.receive_cq || cap.max_inline_data > max_work_bytes)
    return invalid;
  Result<std::unique_ptr<Qp>> made = Qp::create(*parts.pd, *parts.send_cq->cq, *parts.receive_cq->cq,
                                                {cap.max_send_wr, cap.max_recv_wr, cap.max_send_sge,
                                                 cap.max_recv_sge, cap.max_inline_data, wanted.signal_all});
  if (!made) return answer_of(made.error());
  const auto qp =
      std::make_shared<QueuePair>(card_, trace_, std::move(parts), *std::move(made), invocation.fresh);
  qps_.emplace(invocation.fresh, qp);
  card_.qps[qp->number()] = qp;
  return {.handle = invocation.fresh, .number = qp->number()};
}

}  // namespace hcasim::exec
