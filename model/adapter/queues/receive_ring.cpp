#include "model/adapter/queues/receive_ring.hpp"

namespace hcasim {
namespace {

constexpr unsigned log_wqe_unit = 4;

std::uint8_t units_in_stride(std::uint8_t stride_code) {
  return static_cast<std::uint8_t>(std::min<std::size_t>(1U << stride_code, max_wqe_size / wqe_unit));
}

}  // namespace

ReceiveRing::Shape ReceiveRing::shape_of(const QpContext& context) {
  return {.region = {context.ring_lkey, context.pd},
          .uar = context.uar,
          .record = context.receive_record,
          .log_depth = context.log_receive_depth,
          .log_stride = static_cast<std::uint8_t>(context.receive_stride_code + log_wqe_unit),
          .units = units_in_stride(context.receive_stride_code)};
}

ReceiveRing::Shape ReceiveRing::shape_of(Srqn srqn, const SrqContext& context, ChipTraits chip) {
  return {.region = {context.lkey, context.pd},
          .uar = context.uar,
          .record = context.record,
          .units = chip.has_records() ? units_in_stride(context.stride_code) : context.units,
          .shared = true,
          .srq = srqn};
}

void ReceiveRing::ring(const ReceiveDoorbell& doorbell) {
  batches_.push({doorbell.address, shape_.shared ? shape_.units : doorbell.units,
                 doorbell.count == 0 ? ReceiveDoorbell::max_count : doorbell.count});
  unread_ += batches_.back().remaining;
}

bool ReceiveRing::read_record(Time& time) {
  const auto posted = static_cast<std::uint16_t>(
      tables_.read_doorbell_record(shape_.uar, shape_.record, time).value_or(seen_posted_));
  if (posted == seen_posted_) return false;
  const auto added = static_cast<std::uint16_t>(posted - seen_posted_);
  if (batches_.empty()) batches_.push({next_address_, shape_.units});
  batches_.back().remaining += added;
  unread_ += added;
  seen_posted_ = posted;
  return true;
}

ReceiveRing::Fetch ReceiveRing::fetch(Wqe& wqe, Time& time) {
  const Time asked = time;
  Fetch outcome = Fetch::empty;
  if (prefetched_.empty()) {
    outcome = read_next(wqe, time);
  } else {
    wqe = std::move(prefetched_.front().wqe);
    outcome = prefetched_.front().outcome;
    time = std::max(time, prefetched_.front().arrival);
    prefetched_.pop_front();
  }

  while (outcome != Fetch::empty && prefetched_.size() < prefetch_) {
    Prefetched next{.arrival = asked};
    next.outcome = read_next(next.wqe, next.arrival);
    if (next.outcome == Fetch::empty) break;
    prefetched_.push_back(std::move(next));
  }
  if (limit_ != 0 && outcome != Fetch::empty) check_limit(time);
  return outcome;
}

void ReceiveRing::check_limit(Time time) {
  if (posted() < limit_ && has_records_) read_record(time);
  if (posted() >= limit_) return;
  limit_ = 0;
  events_.post({.type = EventType::srq_limit, .queue = raw(shape_.srq)}, time);
}

ReceiveRing::Fetch ReceiveRing::read_next(Wqe& wqe, Time& time) {
  if (batches_.empty() && !(has_records_ && read_record(time))) return Fetch::empty;

  Batch& batch = batches_.front();
  wqe.address = batch.address;
  std::array<std::byte, max_wqe_size> buffer;
  const Bytes bytes = Bytes(buffer).first(batch.units * wqe_unit);
  if (bytes.empty() || !host_.read_ring(shape_.region, {batch.address}, bytes, time)) {
    unread_ -= batch.remaining;
    batches_.pop();
    return Fetch::unreadable;
  }

  // Where all WQEs have one size, a short scatter list marks its end.
  const bool fixed_size = has_records_ || shape_.shared;
  wqe.segments.clear();
  for (std::size_t offset = next_segment_size; offset < bytes.size(); offset += DataSegment::size) {
    const auto segment = decode<DataSegment>(bytes.subspan(offset));
    if (fixed_size && segment.length == 0 && segment.lkey == end_of_list_key) break;
    wqe.segments.push_back(segment);
  }

  if (has_records_ && !shape_.shared) {
    const std::uint64_t ring_size = std::uint64_t{1} << (shape_.log_stride + shape_.log_depth);
    batch.address = static_cast<std::uint32_t>((batch.address + (1U << shape_.log_stride)) & (ring_size - 1));
  } else {
    const auto next = decode<WqeLink>(bytes);
    batch.address = next.address;
    if (!fixed_size) batch.units = next.units;
  }
  next_address_ = batch.address;
  --unread_;
  if (--batch.remaining == 0) batches_.pop();
  return Fetch::ready;
}

}  // namespace hcasim
