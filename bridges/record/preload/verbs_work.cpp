// Posting, polling and binding are inline calls through a table in the device's context, so the table is
// changed when the device is opened.

#include <infiniband/verbs.h>

#include <utility>

#include "bridges/record/preload/verbs_work.hpp"

namespace hcasim::record {
namespace {

struct OpenDevice {
  std::atomic<const ibv_context*> context = nullptr;
  ibv_context_ops provider{};
  decltype(verbs_context::create_cq_ex) create_cq_ex = nullptr;
};

constinit std::array<OpenDevice, 1024> open_devices;

OpenDevice* find_device(const ibv_context* context) {
  for (OpenDevice& device : open_devices) {
    if (device.context.load(std::memory_order_relaxed) == context) return &device;
  }
  return nullptr;
}

/// For our entries of a context's table, which only a context that is found has.
const OpenDevice& device_of(const ibv_context* context) { return *find_device(context); }

std::uint64_t queue_on(const OpenDevice& device, std::uint32_t qp) {
  return queue_name(static_cast<std::uint32_t>(&device - open_devices.data()), qp);
}

/// The work that an MPI call posts is the message that has been logged as that call.
void log_buffers(Call& call, LogEntry entry, const auto& work, std::uint64_t queue) {
  if (call.is_inside(Layer::mpi)) return;
  entry.on = {.handle = work.wr_id, .queue = queue};
  if (work.num_sge == 0) call.log(entry);
  for (int i = 0; i < work.num_sge; ++i) {
    entry.flags.continued = i + 1 < work.num_sge;
    entry.on.address = work.sg_list[i].addr;
    entry.on.size = work.sg_list[i].length;
    call.log(entry);
  }
}

/// Its completion, if it has one, ends the requests before it.
void log_without_buffers(Call& call, std::uint64_t id, unsigned flags, std::uint64_t queue) {
  log_buffers(call, {.kind = EntryKind::post_send, .flags = {.signalled = (flags & IBV_SEND_SIGNALED) != 0}},
              ibv_send_wr{.wr_id = id}, queue);
}

void log_send(Call& call, const ibv_send_wr& work, std::uint64_t queue) {
  if (work.opcode == IBV_WR_BIND_MW || work.opcode == IBV_WR_LOCAL_INV) {
    call.log(work.opcode == IBV_WR_BIND_MW
                 ? bind_entry(work.bind_mw.mw, work.bind_mw.rkey, work.bind_mw.bind_info)
                 : LogEntry{.kind = EntryKind::invalidate, .number = work.invalidate_rkey});
    return log_without_buffers(call, work.wr_id, work.send_flags, queue);
  }
  const EntryFlags flags{.fills = work.opcode == IBV_WR_RDMA_READ ||
                                  work.opcode == IBV_WR_ATOMIC_CMP_AND_SWP ||
                                  work.opcode == IBV_WR_ATOMIC_FETCH_AND_ADD,
                         .signalled = (work.send_flags & IBV_SEND_SIGNALED) != 0};
  log_buffers(call, {.kind = EntryKind::post_send, .flags = flags}, work, queue);
}

/// After an error, the requests before the bad one have been posted.
template <typename Work>
void for_each_posted(const Work* work, int error, Work* const* bad, auto action) {
  if (error != 0 && (bad == nullptr || *bad == nullptr)) return;
  for (; work != nullptr && (error == 0 || work != *bad); work = work->next) action(*work);
}

int post_send(ibv_qp* qp, ibv_send_wr* list, ibv_send_wr** bad) {
  const OpenDevice& device = device_of(qp->context);
  Call call(Layer::verbs);
  const int error = device.provider.post_send(qp, list, bad);
  for_each_posted(list, error, bad,
                  [&](const ibv_send_wr& work) { log_send(call, work, queue_on(device, qp->qp_num)); });
  return error;
}

int log_receives(Call& call, int error, const ibv_recv_wr* list, ibv_recv_wr** bad, std::uint64_t queue) {
  for_each_posted(list, error, bad, [&](const ibv_recv_wr& work) {
    log_buffers(call, {.kind = EntryKind::post_receive}, work, queue);
  });
  return error;
}

int post_recv(ibv_qp* qp, ibv_recv_wr* list, ibv_recv_wr** bad) {
  const OpenDevice& device = device_of(qp->context);
  Call call(Layer::verbs);
  return log_receives(call, device.provider.post_recv(qp, list, bad), list, bad,
                      queue_on(device, qp->qp_num));
}

int post_srq_recv(ibv_srq* srq, ibv_recv_wr* list, ibv_recv_wr** bad) {
  const OpenDevice& device = device_of(srq->context);
  Call call(Layer::verbs);
  return log_receives(call, device.provider.post_srq_recv(srq, list, bad), list, bad,
                      queue_on(device, shared_receive_queue));
}

int poll_cq(ibv_cq* cq, int most, ibv_wc* completions) {
  const OpenDevice& device = device_of(cq->context);
  Call call(Layer::verbs);
  const int count = device.provider.poll_cq(cq, most, completions);
  if (count <= 0) call.waited();
  for (int i = 0; i < count; ++i)
    log_completion(call, completions[i], queue_on(device, completions[i].qp_num));
  return count;
}

int bind_mw(ibv_qp* qp, ibv_mw* window, ibv_mw_bind* bind) {
  Call call(Layer::verbs);
  const int error = device_of(qp->context).provider.bind_mw(qp, window, bind);
  if (error != 0) return error;
  call.log(bind_entry(window, window->rkey, bind->bind_info));
  log_without_buffers(call, bind->wr_id, bind->send_flags, queue_on(device_of(qp->context), qp->qp_num));
  return error;
}

int dealloc_mw(ibv_mw* window) {
  Call call(Layer::verbs);
  const int error = device_of(window->context).provider.dealloc_mw(window);
  if (error == 0) call.log({.kind = EntryKind::free_window, .on = {.handle = as_number(window)}});
  return error;
}

ibv_cq_ex* create_cq_ex(ibv_context* context, ibv_cq_init_attr_ex* wanted) {
  return create_watched_cq(device_of(context).create_cq_ex, context, *wanted);
}

ibv_context* watched(ibv_context* context) {
  if (context == nullptr || context->ops.poll_cq == poll_cq) return context;
  for (OpenDevice& device : open_devices) {
    const ibv_context* vacant = nullptr;
    if (!device.context.compare_exchange_strong(vacant, context)) continue;
    device.provider = context->ops;
    // A null entry tells the program that the device lacks the verb.
    const auto replace = [](auto& entry, auto ours) { entry = entry == nullptr ? nullptr : ours; };
    replace(context->ops.post_send, post_send);
    replace(context->ops.post_recv, post_recv);
    replace(context->ops.post_srq_recv, post_srq_recv);
    replace(context->ops.poll_cq, poll_cq);
    replace(context->ops.bind_mw, bind_mw);
    replace(context->ops.dealloc_mw, dealloc_mw);
    if (verbs_context* extended = verbs_get_ctx_op(context, create_cq_ex))
      device.create_cq_ex = std::exchange(extended->create_cq_ex, create_cq_ex);
    return context;
  }
  log_now({.kind = EntryKind::counted, .on = pack_name("ibv_open_device past the 1024th")});
  return context;
}

/// What was posted to it is gone, and will never complete.
void log_emptied(Call& call, const ibv_context* context, std::uint32_t qp) {
  if (const OpenDevice* device = find_device(context))
    call.log({.kind = EntryKind::free_queue, .on = {.queue = queue_on(*device, qp)}});
}

}  // namespace

std::uint64_t queue_of(const ibv_context* context, std::uint32_t qp) {
  const OpenDevice* device = find_device(context);
  return queue_on(device != nullptr ? *device : open_devices.front(), qp);
}

LogEntry bind_entry(const ibv_mw* window, std::uint32_t key, const ibv_mw_bind_info& to) {
  return {.kind = EntryKind::bind,
          .rights = static_cast<std::uint16_t>(to.mw_access_flags),
          .number = key,
          .on = {to.addr, to.length, as_number(window), as_number(to.mr)}};
}

void log_completion(Call& call, const ibv_wc& done, std::uint64_t queue) {
  LogEntry entry{.kind = EntryKind::sent, .on = {.handle = done.wr_id, .queue = queue}};
  if (done.status != IBV_WC_SUCCESS) {
    entry.kind = EntryKind::failed;
  } else if ((done.opcode & IBV_WC_RECV) != 0) {
    entry.kind = EntryKind::received;
    // An RDMA write with immediate data uses a receive up, and leaves its buffer alone.
    entry.on.size = done.opcode == IBV_WC_RECV_RDMA_WITH_IMM ? 0 : done.byte_len;
    if ((done.wc_flags & IBV_WC_WITH_INV) != 0)
      call.log_wait({.kind = EntryKind::invalidate, .number = done.invalidated_rkey});
  }
  if (!call.is_inside(Layer::mpi)) call.log_wait(entry);
}

HCASIM_WRAPPER ibv_context* ibv_open_device(ibv_device* device) {
  return watched(HCASIM_NEXT(ibv_open_device)(device));
}
HCASIM_WRAPPER ibv_context* ibv_import_device(int file) {
  return watched(HCASIM_NEXT(ibv_import_device)(file));
}

HCASIM_WRAPPER int ibv_close_device(ibv_context* context) {
  if (OpenDevice* device = context == nullptr ? nullptr : find_device(context)) {
    context->ops = device->provider;
    device->context = nullptr;
  }
  return HCASIM_NEXT(ibv_close_device)(context);
}

HCASIM_WRAPPER int ibv_modify_qp(ibv_qp* qp, ibv_qp_attr* attributes, int mask) {
  Call call(Layer::verbs);
  const int error = HCASIM_NEXT(ibv_modify_qp)(qp, attributes, mask);
  watch_again(qp);
  if (error == 0 && (mask & IBV_QP_STATE) != 0 && attributes->qp_state == IBV_QPS_RESET)
    log_emptied(call, qp->context, qp->qp_num);
  return error;
}

HCASIM_WRAPPER int ibv_destroy_qp(ibv_qp* qp) {
  const ibv_context* context = qp->context;
  const std::uint32_t number = qp->qp_num;
  Call call(Layer::verbs);
  const int error = HCASIM_NEXT(ibv_destroy_qp)(qp);
  if (error != 0) return error;
  forget_extended(qp);
  log_emptied(call, context, number);
  return 0;
}

HCASIM_WRAPPER int ibv_get_cq_event(ibv_comp_channel* channel, ibv_cq** cq, void** cq_context) {
  Call call(Layer::verbs);
  const int error = HCASIM_NEXT(ibv_get_cq_event)(channel, cq, cq_context);
  call.waited();
  return error;
}

}  // namespace hcasim::record
