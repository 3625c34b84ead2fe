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

  /// Null if it has never left reset.
  HardwareQp* find(Qpn qpn) const {
    const std::uint32_t position = raw(qpn) - first_qpn_;
    return position < qps_.size() ? qps_[position].get() : nullptr;
  }
  void set_context(Qpn qpn, const QpContext& context);

  ReceiveRing* find_srq(Srqn srqn) const;
  void open_srq(Srqn srqn, const SrqContext& context);
  void close_srq(Srqn srqn);
  void close_all();

  /// How long fences and key changes have held the queue that they held longest.
  Time longest_held() const;

 private:
  QpServices services_;
  std::uint32_t first_qpn_;
  /// A QP is kept once it has been used, so work in flight may point to it.
  std::vector<std::unique_ptr<HardwareQp>> qps_;
  std::map<Srqn, std::shared_ptr<ReceiveRing>> srqs_;
};

}  // namespace hcasim
