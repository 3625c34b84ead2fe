#include <algorithm>

#include "bridges/exec/front/context.hpp"

namespace hcasim::exec {
namespace {

struct CompletionChannel : ibv_comp_channel {
  Handle handle = 0;
};

Handle handle_of(ibv_comp_channel* channel) {
  return channel != nullptr ? static_cast<CompletionChannel*>(channel)->handle : 0;
}

/// Reads until an event names an object that still exists. Null, with errno set, if reading fails.
void* next_event(ibv_context* context, int file, Notice& notice) {
  while (true) {
    const ssize_t size = ::read(file, &notice, sizeof notice);
    if (size != sizeof notice) return no_object(size < 0 ? errno : EIO);
    if (void* object = opened(context).targets.deliver(notice.object)) return object;
  }
}

}  // namespace

HCASIM_VERB ibv_comp_channel* ibv_create_comp_channel(ibv_context* context) {
  std::optional<Pipe> events = open_pipe();
  if (!events) return nullptr;
  const Reply reply =
      call(context, Verb::create_comp_channel, 0, {}, std::array{events->reader.get(), events->writer.get()});
  if (reply.error != 0) return no_object(reply.error);
  return new CompletionChannel{{context, events->reader.release(), 0}, reply.handle};
}

HCASIM_VERB int ibv_destroy_comp_channel(ibv_comp_channel* channel) {
  const int file = channel->fd;
  const int error = destroy(static_cast<CompletionChannel*>(channel), Verb::destroy_comp_channel);
  if (error == 0) ::close(file);
  return error;
}

HCASIM_VERB ibv_cq* ibv_create_cq(ibv_context* context, int entries, void* cq_context,
                                  ibv_comp_channel* channel, int vector) {
  if (vector < 0 || vector >= context->num_comp_vectors) return no_object(EINVAL);
  const Reply reply =
      call(context, Verb::create_cq, 0, Message().put(CqArguments{entries, handle_of(channel)}));
  if (reply.error != 0) return no_object(reply.error);
  auto* cq = new WithPrivatePart<ibv_cq>{
      {context, channel, cq_context, reply.handle, static_cast<int>(reply.number)}};
  opened(context).targets.add(cq->handle, cq);
  return cq;
}

HCASIM_VERB int ibv_resize_cq(ibv_cq* cq, int entries) {
  const Reply reply = call(cq->context, Verb::resize_cq, cq->handle, Message().put(entries));
  if (reply.error == 0) cq->cqe = static_cast<int>(reply.number);
  return status(reply.error);
}

HCASIM_VERB int ibv_destroy_cq(ibv_cq* cq) {
  return destroy_event_target(static_cast<WithPrivatePart<ibv_cq>*>(cq), Verb::destroy_cq);
}

int poll_cq(ibv_cq* cq, int entries, ibv_wc* completions) {
  int found = 0;
  while (found < entries) {
    const std::int32_t wanted = std::min(entries - found, max_completions_per_call);
    Reply reply = call(cq->context, Verb::poll_cq, cq->handle, Message().put(wanted));
    if (reply.error != 0) return found > 0 ? found : minus_one(reply.error);
    for (std::uint32_t i = 0; i < reply.number; ++i) completions[found++] = reply.results.take<ibv_wc>();
    if (std::cmp_less(reply.number, wanted)) break;
  }
  return found;
}

int req_notify_cq(ibv_cq* cq, int solicited_only) {
  return status(call(cq->context, Verb::req_notify_cq, cq->handle, Message().put(solicited_only)).error);
}

HCASIM_VERB int ibv_get_cq_event(ibv_comp_channel* channel, ibv_cq** cq, void** cq_context) {
  Notice notice;
  auto* found = static_cast<ibv_cq*>(next_event(channel->context, channel->fd, notice));
  if (found == nullptr) return -1;
  *cq = found;
  *cq_context = found->cq_context;
  return 0;
}

HCASIM_VERB void ibv_ack_cq_events(ibv_cq* cq, unsigned events) {
  opened(cq->context).targets.acknowledge(cq->handle, events);
}

HCASIM_VERB int ibv_get_async_event(ibv_context* context, ibv_async_event* event) {
  Notice notice;
  void* object = next_event(context, context->async_fd, notice);
  if (object == nullptr) return -1;
  event->event_type = notice.type;
  if (notice.type == IBV_EVENT_CQ_ERR) {
    event->element.cq = static_cast<ibv_cq*>(object);
  } else if (notice.type == IBV_EVENT_SRQ_LIMIT_REACHED) {
    event->element.srq = static_cast<ibv_srq*>(object);
  } else {
    event->element.qp = static_cast<ibv_qp*>(object);
  }
  return 0;
}

HCASIM_VERB void ibv_ack_async_event(ibv_async_event* event) {
  if (event->event_type == IBV_EVENT_CQ_ERR) {
    ibv_ack_cq_events(event->element.cq, 1);
  } else if (event->event_type == IBV_EVENT_SRQ_LIMIT_REACHED) {
    opened(event->element.srq->context).targets.acknowledge(event->element.srq->handle, 1);
  } else {
    opened(event->element.qp->context).targets.acknowledge(event->element.qp->handle, 1);
  }
}

}  // namespace hcasim::exec
