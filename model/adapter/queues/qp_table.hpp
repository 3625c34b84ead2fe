#pragma once

#include <map>
#include <memory>
#include <vector>

#include "model/adapter/queues/hardware_qp.hpp"

namespace hcasim {

/// The QPs and shared receive queues, by number.
class QpTable {
 public:
  explicit QpTable(const QpServices& services)
      : services_(services), first_qpn_(1U << services.params.card.limits.log_reserved_qps) {}

  /// Null if no QP with that index has ever left reset.
  HardwareQp* at_index_of(Qpn qpn) const {
    const std::uint32_t position = position_of(qpn);
    return position < qps_.size() ? qps_[position].get() : nullptr;
  }
  /// The same, and null if the index now has another number.
  HardwareQp* find(Qpn qpn) const {
    HardwareQp* qp = at_index_of(qpn);
    return qp != nullptr && qp->context.local_qpn == qpn ? qp : nullptr;
  }
  /// The one that a packet of the first port is for.
  HardwareQp* addressee(Qpn on_wire) const {
    return find(raw(on_wire) < special_.size() ? special_[raw(on_wire)] : on_wire);
  }
  void set_special(Qpn on_wire, Qpn qpn) { special_[raw(on_wire)] = qpn; }
  void set_context(Qpn qpn, const QpContext& context);

  ReceiveRing* find_srq(Srqn srqn) const;
  void open_srq(Srqn srqn, const SrqContext& context);
  void close_srq(Srqn srqn);
  SrqContext srq_context(Srqn srqn) const;
  void close_all();

  /// How long fences and key changes have held the queue that they held longest.
  Time longest_held() const;

 private:
  struct SharedQueue {
    SrqContext context;
    std::shared_ptr<ReceiveRing> ring;
  };

  std::uint32_t position_of(Qpn qpn) const {
    return queue_index(raw(qpn), services_.tables.layout.log_qps) - first_qpn_;
  }

  QpServices services_;
  std::uint32_t first_qpn_;
  /// A QP is kept once it has been used, so work in flight may point to it.
  std::vector<std::unique_ptr<HardwareQp>> qps_;
  std::map<Srqn, SharedQueue> srqs_;
  std::array<Qpn, 2> special_{};
};

}  // namespace hcasim
