// The extended verbs, ibv_wr_* and ibv_start_poll, are inline calls through pointers in each QP and CQ.

#include <algorithm>
#include <span>
#include <type_traits>
#include <utility>

#include "bridges/record/preload/side_table.hpp"
#include "bridges/record/preload/verbs_work.hpp"

namespace hcasim::record {
namespace {

/// The work requests that a QP is being given. They are logged once ibv_wr_complete has posted them.
class Batch {
 public:
  void clear() { count_ = 0; }
  std::span<const LogEntry> entries() const { return {entries_, count_}; }

  void add(const LogEntry& entry) {
    if (count_ == room_) {
      room_ = std::max<std::size_t>(16, 2 * room_);
      entries_ = static_cast<LogEntry*>(std::realloc(entries_, room_ * sizeof(LogEntry)));
      if (entries_ == nullptr) out_of_memory();
    }
    entries_[count_++] = entry;
  }

  void begin_request(const ibv_qp_ex& qp, bool fills) {
    add({.kind = EntryKind::post_send,
         .flags = {.fills = fills, .signalled = (qp.wr_flags & IBV_SEND_SIGNALED) != 0},
         .on = {.handle = qp.wr_id, .queue = queue_of(qp.qp_base.context, qp.qp_base.qp_num)}});
  }

  /// To the request that was begun last.
  void add_buffer(std::uint64_t address, std::uint64_t length) {
    if (count_ == 0) return;
    LogEntry entry = entries_[count_ - 1];
    entries_[count_ - 1].flags.continued = true;
    entry.on.address = address;
    entry.on.size = length;
    add(entry);
  }

 private:
  LogEntry* entries_ = nullptr;
  std::size_t count_ = 0;
  std::size_t room_ = 0;
};

struct ExtendedQp {
  ibv_qp_ex provider{};  ///< Only its functions.
  Batch batch;
  bool watched = false;
};

constinit SideTable<ExtendedQp> extended_qps;
/// The provider's functions.
constinit SideTable<ibv_cq_ex> extended_cqs;

// What each function of a QP adds to its batch.
constexpr auto starts = [](Batch& batch, const ibv_qp_ex& /*qp*/) { batch.clear(); };
constexpr auto sends = [](Batch& batch, const ibv_qp_ex& qp, auto... /*remote*/) {
  batch.begin_request(qp, false);
};
constexpr auto fills = [](Batch& batch, const ibv_qp_ex& qp, auto... /*remote*/) {
  batch.begin_request(qp, true);
};
constexpr auto binds = [](Batch& batch, const ibv_qp_ex& qp, ibv_mw* window, std::uint32_t key,
                          const ibv_mw_bind_info* to) {
  batch.add(bind_entry(window, key, *to));
  batch.begin_request(qp, false);
};
constexpr auto invalidates = [](Batch& batch, const ibv_qp_ex& qp, std::uint32_t key) {
  batch.add({.kind = EntryKind::invalidate, .number = key});
  batch.begin_request(qp, false);
};
constexpr auto gives_entry = [](Batch& batch, const ibv_qp_ex& /*qp*/, std::uint32_t /*lkey*/,
                                std::uint64_t address,
                                std::uint32_t length) { batch.add_buffer(address, length); };
constexpr auto gives_entries = [](Batch& batch, const ibv_qp_ex& /*qp*/, std::size_t count,
                                  const ibv_sge* list) {
  for (const ibv_sge& entry : std::span(list, count)) batch.add_buffer(entry.addr, entry.length);
};
constexpr auto gives_bytes = [](Batch& batch, const ibv_qp_ex& /*qp*/, void* address, std::size_t length) {
  batch.add_buffer(as_number(address), length);
};
constexpr auto gives_pieces = [](Batch& batch, const ibv_qp_ex& /*qp*/, std::size_t count,
                                 const ibv_data_buf* list) {
  for (const ibv_data_buf& piece : std::span(list, count))
    batch.add_buffer(as_number(piece.addr), piece.length);
};

template <auto Function, const auto& Note, typename... Arguments>
void noted(ibv_qp_ex* qp, Arguments... arguments) {
  ExtendedQp& own = *extended_qps.find(qp);
  // The provider goes first, as its ibv_wr_start takes the lock that guards our batch too.
  (own.provider.*Function)(qp, arguments...);
  Note(own.batch, *qp, arguments...);
}

int complete_batch(ibv_qp_ex* qp) {
  ExtendedQp& own = *extended_qps.find(qp);
  // The provider gives up that lock, after which another thread may start on the QP's batch.
  static constinit thread_local Batch posted;
  std::swap(posted, own.batch);
  Call call(Layer::verbs);
  const int error = own.provider.wr_complete(qp);
  for (const LogEntry& entry : posted.entries()) {
    if (error == 0 && (entry.kind != EntryKind::post_send || !call.is_inside(Layer::mpi))) call.log(entry);
  }
  return error;
}

/// A null entry tells the program that the provider lacks the verb.
template <typename Function>
void take_place_of(Function& entry, Function& kept, std::type_identity_t<Function> ours) {
  if (entry != nullptr && entry != ours) kept = std::exchange(entry, ours);
}

template <auto Function, const auto& Note>
void intercept(ibv_qp_ex& qp, ExtendedQp& own) {
  take_place_of(qp.*Function, own.provider.*Function, noted<Function, Note>);
}

void watch(ibv_qp_ex& qp, ExtendedQp& own) {
  own.watched = true;
  intercept<&ibv_qp_ex::wr_start, starts>(qp, own);
  intercept<&ibv_qp_ex::wr_send, sends>(qp, own);
  intercept<&ibv_qp_ex::wr_send_imm, sends>(qp, own);
  intercept<&ibv_qp_ex::wr_send_inv, sends>(qp, own);
  intercept<&ibv_qp_ex::wr_send_tso, sends>(qp, own);
  intercept<&ibv_qp_ex::wr_rdma_write, sends>(qp, own);
  intercept<&ibv_qp_ex::wr_rdma_write_imm, sends>(qp, own);
  intercept<&ibv_qp_ex::wr_atomic_write, sends>(qp, own);
  intercept<&ibv_qp_ex::wr_rdma_read, fills>(qp, own);
  intercept<&ibv_qp_ex::wr_atomic_cmp_swp, fills>(qp, own);
  intercept<&ibv_qp_ex::wr_atomic_fetch_add, fills>(qp, own);
  intercept<&ibv_qp_ex::wr_bind_mw, binds>(qp, own);
  intercept<&ibv_qp_ex::wr_local_inv, invalidates>(qp, own);
  intercept<&ibv_qp_ex::wr_set_sge, gives_entry>(qp, own);
  intercept<&ibv_qp_ex::wr_set_sge_list, gives_entries>(qp, own);
  intercept<&ibv_qp_ex::wr_set_inline_data, gives_bytes>(qp, own);
  intercept<&ibv_qp_ex::wr_set_inline_data_list, gives_pieces>(qp, own);
  take_place_of(qp.wr_complete, own.provider.wr_complete, complete_batch);
}

/// `error` is that of a call which, if it succeeded, has made a completion the CQ's current one.
int log_current(Call& call, ibv_cq_ex* cq, int error) {
  if (error != 0) {
    call.waited();
    return error;
  }
  ibv_wc done{.wr_id = cq->wr_id, .status = cq->status, .qp_num = ibv_wc_read_qp_num(cq)};
  if (done.status == IBV_WC_SUCCESS) {
    done.opcode = ibv_wc_read_opcode(cq);
    done.byte_len = ibv_wc_read_byte_len(cq);
    done.wc_flags = ibv_wc_read_wc_flags(cq);
    if ((done.wc_flags & IBV_WC_WITH_INV) != 0) done.invalidated_rkey = ibv_wc_read_invalidated_rkey(cq);
  }
  log_completion(call, done, queue_of(cq->context, done.qp_num));
  return 0;
}

int start_poll(ibv_cq_ex* cq, ibv_poll_cq_attr* attributes) {
  Call call(Layer::verbs);
  return log_current(call, cq, extended_cqs.find(cq)->start_poll(cq, attributes));
}

int next_poll(ibv_cq_ex* cq) {
  Call call(Layer::verbs);
  return log_current(call, cq, extended_cqs.find(cq)->next_poll(cq));
}

}  // namespace

ibv_cq_ex* create_watched_cq(decltype(verbs_context::create_cq_ex) create, ibv_context* context,
                             ibv_cq_init_attr_ex wanted) {
  wanted.wc_flags |= IBV_WC_EX_WITH_BYTE_LEN | IBV_WC_EX_WITH_QP_NUM | IBV_WC_EX_WITH_IMM;
  ibv_cq_ex* cq = create(context, &wanted);
  if (cq == nullptr) return nullptr;
  ibv_cq_ex& provider = extended_cqs.find_or_add(cq);
  take_place_of(cq->start_poll, provider.start_poll, start_poll);
  take_place_of(cq->next_poll, provider.next_poll, next_poll);
  return cq;
}

void watch_again(ibv_qp* qp) {
  ExtendedQp* own = extended_qps.find(qp);
  if (own != nullptr && own->watched) watch(*reinterpret_cast<ibv_qp_ex*>(qp), *own);
}

void forget_extended(const ibv_qp* qp) {
  if (ExtendedQp* own = extended_qps.find(qp)) own->watched = false;
}

HCASIM_WRAPPER ibv_qp_ex* ibv_qp_to_qp_ex(ibv_qp* qp) {
  ibv_qp_ex* extended = HCASIM_NEXT(ibv_qp_to_qp_ex)(qp);
  if (extended != nullptr) watch(*extended, extended_qps.find_or_add(extended));
  return extended;
}

}  // namespace hcasim::record
