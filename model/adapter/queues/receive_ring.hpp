#pragma once

#include <deque>
#include <vector>

#include "base/fifo.hpp"
#include "firmware_cmds/abi/doorbells.hpp"
#include "model/adapter/queues/qp_services.hpp"

namespace hcasim {

/// Receive WQEs that software has posted, to one QP or to an SRQ. One is fetched when a message needs it,
/// and with it those that are prefetched for the next messages.
class ReceiveRing {
 public:
  struct Shape {
    RingRegion region;
    std::uint32_t uar = 0;
    std::uint32_t record = 0;
    std::uint8_t log_depth = 0;
    std::uint8_t log_stride = 0;
    std::uint8_t units = 0;  ///< The size of every WQE, where doorbells and links do not give it.
    bool shared = false;
    Srqn srq{};
  };
  struct Wqe {
    std::uint32_t address = 0;
    std::vector<DataSegment> segments;
  };
  enum class Fetch : std::uint8_t { ready, empty, unreadable };

  static Shape shape_of(const QpContext& context);
  static Shape shape_of(Srqn srqn, const SrqContext& context, ChipTraits chip);

  ReceiveRing(const QpServices& services, const Shape& shape)
      : has_records_(services.params.card.traits.has_records()),
        prefetch_(services.params.engines.wqe_prefetch),
        tables_(services.tables),
        host_(services.host),
        events_(services.events),
        shape_(shape) {}

  std::uint32_t uar() const { return shape_.uar; }
  Pd pd() const { return shape_.region.pd; }
  bool is_shared() const { return shape_.shared; }

  /// As far as the card has seen.
  std::uint32_t posted() const { return unread_ + static_cast<std::uint32_t>(prefetched_.size()); }
  /// An SRQ raises one event when a message leaves it with fewer WQEs than this. 0 disarms it.
  void arm(std::uint16_t limit) { limit_ = limit; }
  std::uint16_t limit() const { return limit_; }

  void ring(const ReceiveDoorbell& doorbell);
  /// Takes the next WQE. Even one that is unreadable has an address.
  Fetch fetch(Wqe& wqe, Time& time);

 private:
  struct Batch {
    std::uint32_t address = 0;
    std::uint8_t units = 0;
    std::uint32_t remaining = 0;
  };

  struct Prefetched {
    Wqe wqe;
    Fetch outcome = Fetch::ready;
    Time arrival;
  };

  Fetch read_next(Wqe& wqe, Time& time);
  bool read_record(Time& time);
  void check_limit(Time time);

  bool has_records_;
  std::uint32_t prefetch_;
  TableStore& tables_;
  HostAccess& host_;
  EventUnit& events_;
  Shape shape_;
  Fifo<Batch> batches_;
  std::deque<Prefetched> prefetched_;
  std::uint16_t seen_posted_ = 0;  ///< The doorbell record when it was last read.
  std::uint32_t next_address_ = 0;
  std::uint32_t unread_ = 0;  ///< In all of `batches_`.
  std::uint16_t limit_ = 0;
};

}  // namespace hcasim
