#pragma once

#include "firmware_cmds/card.hpp"

namespace hcasim {

struct AdapterCore;

/// The adapter as firmware commands see it.
class FirmwareCard final : public Card {
 public:
  explicit FirmwareCard(AdapterCore& core) : core_(core) {}

  const CardProfile& profile() const override;
  Tables& tables() override;
  std::uint64_t cached_lines() const override;
  void close() override;
  bool map_icm(CardAddress icm, Extent host) override;
  bool unmap_icm(CardAddress icm, std::uint64_t length) override;
  bool has_eq(Eqn eqn) const override;
  void open_eq(Eqn eqn, const EqContext& context) override;
  void close_eq(Eqn eqn) override;
  void route_events(std::uint64_t mask, Eqn eqn, bool unmap) override;
  bool has_cq(Cqn cqn) const override;
  void open_cq(Cqn cqn, const CqContext& context) override;
  void close_cq(Cqn cqn) override;
  QpContext qp(Qpn qpn) const override;
  void set_qp(Qpn qpn, const QpContext& context) override;

 private:
  AdapterCore& core_;
};

}  // namespace hcasim
