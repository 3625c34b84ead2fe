#pragma once

#include <optional>

#include "model/adapter/queues/completion_unit.hpp"
#include "model/adapter/queues/qp_table.hpp"

namespace hcasim {

/// BAR 2: a page of doorbells for each UAR. It ignores what is not of whole doorbells.
class Doorbells {
 public:
  Doorbells(ChipTraits chip, PostedWrites& posted, QpTable& qps, CompletionUnit& completions,
            EventUnit& events, Probe& probe)
      : chip_(chip), posted_(posted), qps_(qps), completions_(completions), events_(events), probe_(probe) {}

  /// A write has set out from the host.
  void post(std::uint64_t offset, ConstBytes data) {
    if (data.size() != sizeof(PostedWrites::Data)) return post_long(offset, data);
    post_one(offset, data.first<sizeof(PostedWrites::Data)>());
  }
  /// It has arrived.
  void apply(std::uint32_t offset, ConstBytes data);

 private:
  using Timing = PostedWrites::Timing;

  // A consumer index says only what software has already done, so these believe it before it arrives. They
  // return nothing if that was all that the doorbell had to say.
  std::optional<Timing> post_doorbell(std::uint64_t offset, ConstBytes data);
  std::optional<Timing> post_to_cq(ConstBytes data);
  std::optional<Timing> post_to_eq(ConstBytes data);
  void post_one(std::uint64_t offset, std::span<const std::byte, sizeof(PostedWrites::Data)> data);
  void post_long(std::uint64_t offset, ConstBytes data);
  void post_with_wqe(std::uint64_t offset, ConstBytes data);
  void ring_send(std::uint32_t uar, ConstBytes data, ConstBytes wqe);
  void arm_cq(ConstBytes data);
  void ring_receive(std::uint32_t uar, const ReceiveDoorbell& doorbell);

  ChipTraits chip_;
  PostedWrites& posted_;
  QpTable& qps_;
  CompletionUnit& completions_;
  EventUnit& events_;
  Probe& probe_;
  Fifo<std::vector<std::byte>> wqes_;  ///< Written with doorbells that have not arrived yet.
};

}  // namespace hcasim
