#include <endian.h>

#include "bridges/exec/server/queue_pair.hpp"
#include "bridges/exec/server/verbs_codes.hpp"

namespace hcasim::exec {
namespace {

void apply_send_flags(SendRequest& request, std::uint32_t flags) {
  request.signalled = (flags & IBV_SEND_SIGNALED) != 0;
  request.fence = (flags & IBV_SEND_FENCE) != 0;
  request.solicited = (flags & IBV_SEND_SOLICITED) != 0;
}

}  // namespace

QueuePair::Posted QueuePair::read_work(const Work& work, Message& list) {
  Posted posted{work.id, ++serials_, now()};
  for (std::uint32_t i = 0; i < work.entries && !list.unread().empty(); ++i) {
    const auto entry = list.take<ibv_sge>();
    if (entry.length != 0) posted.chunks.push_back({{entry.lkey}, {entry.addr}, entry.length});
  }
  return posted;
}

Answer QueuePair::post_send(ThreadName who, Message& list) {
  const Time begin = now();
  card_.account.first_post = std::min(card_.account.first_post, begin);
  std::deque<Posted> batch;
  std::vector<SendRequest> requests;
  Errno refusal = Errno::ok;
  while (!list.unread().empty()) {
    const auto work = list.take<Work>();
    const std::optional<WqeOpcode> opcode = wqe_opcode_for(work.opcode);
    if (!opcode) {
      refusal = Errno::einval;
      break;
    }
    const Posted& posted = batch.emplace_back(read_work(work, list));
    requests.push_back({.opcode = *opcode,
                        .id = posted.serial,
                        .gather = posted.chunks,
                        .inline_data = list.take_bytes(work.inline_bytes),
                        .key = {work.rkey},
                        .address = {work.remote_address},
                        .immediate = work.immediate});
    apply_send_flags(requests.back(), work.flags);
  }
  const PostResult result = qp_->post_send(requests);
  for (std::size_t i = 0; i < result.posted; ++i) {
    batch[i].poster = who;
    trace_post(requests[i], batch[i], i == 0 ? begin : now());
    sends_.push_back(std::move(batch[i]));
  }
  return {.error = static_cast<int>(result.error != Errno::ok ? result.error : refusal),
          .number = static_cast<std::uint32_t>(result.posted)};
}

Answer QueuePair::post_receive(Message& list) {
  std::deque<Posted> batch;
  std::vector<ReceiveRequest> requests;
  while (!list.unread().empty()) {
    const Posted& posted = batch.emplace_back(read_work(list.take<Work>(), list));
    requests.push_back({posted.serial, posted.chunks});
  }
  const PostResult result = qp_->post_receive(requests);
  std::move(batch.begin(), batch.begin() + static_cast<std::ptrdiff_t>(result.posted),
            std::back_inserter(receives_));
  return {.error = static_cast<int>(result.error), .number = static_cast<std::uint32_t>(result.posted)};
}

int QueuePair::post_bind(SendRequest request, std::uint64_t id, std::uint32_t flags) {
  const Time begin = now();
  request.id = ++serials_;
  apply_send_flags(request, flags);
  const Errno error = qp_->post_send(request);
  if (error == Errno::ok) sends_.push_back({id, request.id, begin});
  return static_cast<int>(error);
}

ibv_wc QueuePair::complete(ThreadName who, const Completion& completion) {
  std::deque<Posted>& queue = completion.is_send ? sends_ : receives_;
  Posted done;
  // Unsignalled requests before it are done too.
  while (done.serial != completion.id) {
    invariant(!queue.empty(), "a completion names work that was not posted");
    done = std::move(queue.front());
    queue.pop_front();
    for (std::size_t i = 0; done.first_tag != 0 && i < done.chunks.size(); ++i) {
      trace_.add_awaited(done.poster, {.kind = EventKind::wait, .tag = done.first_tag + i}, now());
    }
  }

  ibv_wc result{.wr_id = done.id,
                .status = verbs_status(completion.status),
                .opcode = verbs_opcode(completion),
                .qp_num = number()};
  if (!completion.ok()) {
    if (completion.status != Syndrome::flushed) ++card_.account.failed_completions;
    return result;
  }
  result.byte_len = completion.byte_count;
  if (completion.is_send) {
    card_.account.work[work_name(completion.opcode)].add(now() - done.at);
    return result;
  }
  result.src_qp = attributes_.dest_qp_num;
  result.slid = attributes_.ah_attr.dlid;
  if (completion.opcode != WqeOpcode::send) {
    result.wc_flags = IBV_WC_WITH_IMM;
    result.imm_data = htobe32(completion.immediate);
  }
  if (result.opcode == IBV_WC_RECV) trace_receive(who, done, result.byte_len);
  return result;
}

void QueuePair::trace_post(const SendRequest& request, Posted& posted, Time begin) {
  const Direction direction = request.opcode == WqeOpcode::rdma_read ? Direction::read : Direction::write;
  if (!request.inline_data.empty()) trace_.count_inline();
  for (const Chunk& chunk : posted.chunks) {
    const std::uint64_t tag = trace_.next_tag();
    if (posted.first_tag == 0) posted.first_tag = tag;
    trace_.add(
        posted.poster,
        {.direction = direction, .async = true, .size = chunk.length, .address = chunk.iova, .tag = tag},
        std::exchange(begin, now()), now());
  }
}

// A receive is an I/O only once a message has filled it.
void QueuePair::trace_receive(ThreadName who, const Posted& posted, std::uint32_t bytes) {
  for (const Chunk& chunk : posted.chunks) {
    const std::uint32_t part = std::min(bytes, chunk.length);
    if (part != 0)
      trace_.add_awaited(who, {.direction = Direction::read, .size = part, .address = chunk.iova}, now());
    bytes -= part;
  }
}

}  // namespace hcasim::exec
