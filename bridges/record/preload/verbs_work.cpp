// Posting, polling and binding are inline calls through a table in the device's context, so the table is
// changed when the device is opened.

#include <infiniband/verbs.h>

#include "bridges/record/preload/log.hpp"

namespace hcasim::record {
namespace {

struct OpenDevice {
  std::atomic<const ibv_context*> context = nullptr;
  ibv_context_ops provider{};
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

std::uint64_t queue_of(const OpenDevice& device, std::uint32_t qp) {
  return queue_name(static_cast<std::uint32_t>(&device - open_devices.data()), qp);
}

void log_bind(Call& call, const ibv_mw* window, std::uint32_t key, const ibv_mw_bind_info& to) {
  call.log({.kind = EntryKind::bind,
            .rights = static_cast<std::uint16_t>(to.mw_access_flags),
            .number = key,
            .on = {to.addr, to.length, as_number(window), as_number(to.mr)}});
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

void log_send(Call& call, const ibv_send_wr& work, std::uint64_t queue) {
  if (work.opcode == IBV_WR_BIND_MW)
    return log_bind(call, work.bind_mw.mw, work.bind_mw.rkey, work.bind_mw.bind_info);
  if (work.opcode == IBV_WR_LOCAL_INV)
    return call.log({.kind = EntryKind::invalidate, .number = work.invalidate_rkey});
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
                  [&](const ibv_send_wr& work) { log_send(call, work, queue_of(device, qp->qp_num)); });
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
                      queue_of(device, qp->qp_num));
}

int post_srq_recv(ibv_srq* srq, ibv_recv_wr* list, ibv_recv_wr** bad) {
  const OpenDevice& device = device_of(srq->context);
  Call call(Layer::verbs);
  return log_receives(call, device.provider.post_srq_recv(srq, list, bad), list, bad,
                      queue_of(device, shared_receive_queue));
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
  } else if (done.opcode == IBV_WC_BIND_MW || done.opcode == IBV_WC_LOCAL_INV) {
    return;
  }
  if (!call.is_inside(Layer::mpi)) call.log_wait(entry);
}

int poll_cq(ibv_cq* cq, int most, ibv_wc* completions) {
  const OpenDevice& device = device_of(cq->context);
  Call call(Layer::verbs);
  const int count = device.provider.poll_cq(cq, most, completions);
  if (count <= 0) call.waited();
  for (int i = 0; i < count; ++i)
    log_completion(call, completions[i], queue_of(device, completions[i].qp_num));
  return count;
}

int bind_mw(ibv_qp* qp, ibv_mw* window, ibv_mw_bind* bind) {
  Call call(Layer::verbs);
  const int error = device_of(qp->context).provider.bind_mw(qp, window, bind);
  if (error == 0) log_bind(call, window, window->rkey, bind->bind_info);
  return error;
}

int dealloc_mw(ibv_mw* window) {
  Call call(Layer::verbs);
  const int error = device_of(window->context).provider.dealloc_mw(window);
  if (error == 0) call.log({.kind = EntryKind::free_window, .on = {.handle = as_number(window)}});
  return error;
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
    return context;
  }
  log_now({.kind = EntryKind::counted, .on = pack_name("ibv_open_device past the 1024th")});
  return context;
}

}  // namespace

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

HCASIM_WRAPPER int ibv_destroy_qp(ibv_qp* qp) {
  const OpenDevice* device = find_device(qp->context);
  const std::uint32_t number = qp->qp_num;
  Call call(Layer::verbs);
  const int error = HCASIM_NEXT(ibv_destroy_qp)(qp);
  if (error == 0 && device != nullptr)
    call.log({.kind = EntryKind::free_queue, .on = {.queue = queue_of(*device, number)}});
  return error;
}

HCASIM_WRAPPER int ibv_get_cq_event(ibv_comp_channel* channel, ibv_cq** cq, void** cq_context) {
  Call call(Layer::verbs);
  const int error = HCASIM_NEXT(ibv_get_cq_event)(channel, cq, cq_context);
  call.waited();
  return error;
}

HCASIM_WRAPPER ibv_qp_ex* ibv_qp_to_qp_ex(ibv_qp* qp) {
  ibv_qp_ex* extended = HCASIM_NEXT(ibv_qp_to_qp_ex)(qp);
  if (extended != nullptr) log_now({.kind = EntryKind::counted, .on = pack_name("ibv_qp_to_qp_ex")});
  return extended;
}

}  // namespace hcasim::record
