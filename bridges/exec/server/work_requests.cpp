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

std::optional<SendRequest> QueuePair::request_for(const Work& work,
                                                  std::deque<DatagramSegment>& addresses) const {
  const std::optional<WqeOpcode> opcode = wqe_opcode_for(work.opcode);
  if (!opcode || (type_ == IBV_QPT_UC && *opcode >= WqeOpcode::rdma_read)) return std::nullopt;
  SendRequest request{
      .opcode = *opcode, .key = {work.rkey}, .address = {work.remote_address}, .immediate = work.immediate};
  apply_send_flags(request, work.flags);
  request.operands = opcode == WqeOpcode::compare_swap ? AtomicSegment{work.swap, work.compare_or_add}
                                                       : AtomicSegment{work.compare_or_add};
  if (type_ != IBV_QPT_UD) return request;

  const auto address = parts_.domain->addresses.find(work.address);
  if (address == parts_.domain->addresses.end()) return std::nullopt;
  DatagramSegment& datagram = addresses.emplace_back(address->second);
  datagram.destination = Qpn{work.remote_qpn};
  datagram.qkey = work.remote_qkey;
  request.datagram = &datagram;
  return request;
}

Answer QueuePair::post_send(ThreadName who, Message& list) {
  const Time begin = now();
  card_.account.first_post = std::min(card_.account.first_post, begin);
  std::deque<Posted> batch;
  std::deque<DatagramSegment> addresses;
  std::vector<SendRequest> requests;
  Errno refusal = Errno::ok;
  while (!list.unread().empty()) {
    const auto work = list.take<Work>();
    std::optional<SendRequest> request = request_for(work, addresses);
    if (!request) {
      refusal = Errno::einval;
      break;
    }
    const Posted& posted = batch.emplace_back(read_work(work, list, ++serials_, now()));
    request->id = posted.serial;
    request->gather = posted.chunks;
    request->inline_data = list.take_bytes(work.inline_bytes);
    requests.push_back(*request);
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

int QueuePair::post_bind(SendRequest request, std::uint64_t id, std::uint32_t flags) {
  const Time begin = now();
  request.id = ++serials_;
  apply_send_flags(request, flags);
  const Errno error = qp_->post_send(request);
  if (error == Errno::ok) sends_.push_back({id, request.id, begin});
  return static_cast<int>(error);
}

Posted QueuePair::take_send(std::uint64_t serial) {
  Posted done;
  // Unsignalled requests before it are done too.
  while (done.serial != serial) {
    invariant(!sends_.empty(), "a completion names work that was not posted");
    done = std::move(sends_.front());
    sends_.pop_front();
    for (std::size_t i = 0; done.first_tag != 0 && i < done.chunks.size(); ++i) {
      trace_.add_awaited(done.poster, {.kind = EventKind::wait, .tag = done.first_tag + i}, now());
    }
  }

  return done;
}

ibv_wc QueuePair::complete(ThreadName who, const Completion& completion) {
  PostedReceives& receives = parts_.shared ? parts_.shared->receives : receives_;
  const Posted done = completion.is_send ? take_send(completion.id) : receives.take(completion.id);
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
  result.src_qp = raw(completion.source);
  result.slid = static_cast<std::uint16_t>(completion.source_lid);
  result.sl = completion.service_level;
  if (completion.has_global_header) result.wc_flags = IBV_WC_GRH;
  if (completion.opcode != WqeOpcode::send) {
    result.wc_flags |= IBV_WC_WITH_IMM;
    result.imm_data = htobe32(completion.immediate);
  }
  if (result.opcode == IBV_WC_RECV) trace_receive(who, done, result.byte_len);
  return result;
}

void QueuePair::trace_post(const SendRequest& request, Posted& posted, Time begin) {
  const Direction direction = request.opcode == WqeOpcode::rdma_read || is_atomic(request.opcode)
                                  ? Direction::read
                                  : Direction::write;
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
