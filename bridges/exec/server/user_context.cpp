#include "bridges/exec/server/user_context.hpp"

#include <sys/syscall.h>

namespace hcasim::exec {
namespace {

/// The table is in order again before the object's destructor can sleep.
Answer destroy_unless(auto& table, Handle handle, auto is_busy) {
  const auto found = table.find(handle);
  if (found == table.end()) return {EINVAL};
  if (is_busy(found->second)) return {EBUSY};
  table.extract(found);
  return {};
}

}  // namespace

UserContext::UserContext(Card& card, RunTrace& trace, std::int32_t process, std::vector<Descriptor> files,
                         std::shared_ptr<UnmapWatch> watch)
    : card_(card),
      trace_(trace),
      process_(process),
      lifeline_(std::move(files[lifeline])),
      // A forked child keeps the lifeline open. Before Linux 5.3 that is all there is.
      process_file_(static_cast<int>(::syscall(SYS_pidfd_open, process, 0))),
      memory_(card, process, std::move(files[own_memory]), std::move(watch)),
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
  const auto is_shared = [](const auto& pointer) { return pointer.use_count() > 1; };
  switch (invocation.call.verb) {
    case Verb::query_port: {
      ibv_port_attr attributes{};
      const int error = card_.query_port(invocation.arguments.take<std::uint8_t>(), attributes);
      invocation.results.put(attributes);
      return {error};
    }
    case Verb::alloc_pd:
      return alloc_pd(invocation);
    case Verb::dealloc_pd:
      return destroy_unless(pds_, object, [&](const std::shared_ptr<Domain>& domain) {
        return domain->pd->members() != 0 || !domain->addresses.empty() || is_shared(domain);
      });
    case Verb::reg_mr:
      return reg_mr(invocation, object, invocation.arguments.take<RegionArguments>());
    case Verb::rereg_mr:
      return rereg_mr(invocation);
    case Verb::dereg_mr:
      return dereg_mr(invocation, object);
    case Verb::alloc_mw:
      return with(pds_, invocation, [&](Domain& domain) { return alloc_mw(invocation, domain); });
    case Verb::dealloc_mw:
      return destroy_unless(windows_, object, [](const auto& /*window*/) { return false; });
    case Verb::create_comp_channel:
      return create_comp_channel(invocation);
    case Verb::destroy_comp_channel:
      return destroy_unless(channels_, object, is_shared);
    case Verb::create_cq:
      return create_cq(invocation);
    case Verb::destroy_cq:
      return destroy_unless(cqs_, object, [](const auto& cq) { return cq->users != 0; });
    case Verb::resize_cq:
    case Verb::req_notify_cq:
    case Verb::poll_cq:
      return with(cqs_, invocation, [&](CompletionQueue& queue) { return on_cq(invocation, queue); });
    case Verb::create_srq:
      return create_srq(invocation);
    case Verb::destroy_srq:
      return destroy_unless(srqs_, object, is_shared);
    case Verb::modify_srq:
    case Verb::query_srq:
    case Verb::post_srq_recv:
      return with(srqs_, invocation, [&](SharedQueue& queue) { return on_srq(invocation, queue); });
    case Verb::create_ah:
      return with(pds_, invocation, [&](Domain& domain) { return create_ah(invocation, domain); });
    case Verb::destroy_ah:
      return destroy_ah(object);
    case Verb::create_qp:
      return create_qp(invocation);
    case Verb::destroy_qp:
      return destroy_unless(qps_, object, [](const auto& qp) { return qp->is_in_a_group(); });
    default:
      return with(qps_, invocation, [&](QueuePair& qp) { return on_qp(invocation, qp); });
  }
}

void UserContext::record(const Invocation& invocation, Event event) const {
  trace_.add(invocation.who, std::move(event), invocation.begin, card_.node.cpu.now());
}

}  // namespace hcasim::exec
