#pragma once

#include <cstdint>

#include "firmware_cmds/abi/contexts.hpp"
#include "firmware_cmds/management_agent.hpp"
#include "firmware_cmds/profile.hpp"
#include "firmware_cmds/tables.hpp"

namespace hcasim {

/// How far bring-up has come.
enum class CardState : std::uint8_t { off, firmware_mapped, running, open };

/// What firmware commands may do to the adapter. Checks are the commands' business.
class Card {
 public:
  virtual ~Card() = default;

  virtual const CardProfile& profile() const = 0;
  virtual Tables& tables() = 0;
  virtual ManagementAgent& agent() = 0;
  virtual std::uint64_t cached_lines() const = 0;
  /// Forgets all queues and cached entries.
  virtual void close() = 0;

  virtual bool is_icm_mapped_to(CardAddress icm, Extent host) const = 0;
  /// False if a page is mapped already, or is not mapped.
  virtual bool map_icm(CardAddress icm, Extent host) = 0;
  virtual bool unmap_icm(CardAddress icm, std::uint64_t length) = 0;

  virtual bool has_eq(Eqn eqn) const = 0;
  virtual void open_eq(Eqn eqn, const EqContext& context) = 0;
  virtual void close_eq(Eqn eqn) = 0;
  virtual void route_events(std::uint64_t mask, Eqn eqn, bool unmap) = 0;

  virtual bool has_cq(Cqn cqn) const = 0;
  virtual void open_cq(Cqn cqn, const CqContext& context) = 0;
  virtual void close_cq(Cqn cqn) = 0;
  /// Takes the ring and its size from `context`. False if the entries that are waiting would not fit.
  virtual bool resize_cq(Cqn cqn, const CqContext& context) = 0;

  virtual bool has_srq(Srqn srqn) const = 0;
  virtual void open_srq(Srqn srqn, const SrqContext& context) = 0;
  virtual void close_srq(Srqn srqn) = 0;
  virtual SrqContext srq(Srqn srqn) const = 0;
  virtual void arm_srq(Srqn srqn, std::uint16_t limit) = 0;

  virtual QpContext qp(Qpn qpn) const = 0;
  virtual void set_qp(Qpn qpn, const QpContext& context) = 0;
  virtual void drain_qp(Qpn qpn, bool announce) = 0;
  /// Packets for the QP that is called `on_wire` go to `qpn`, or to none if that is 0.
  virtual void set_special_qp(Qpn on_wire, Qpn qpn) = 0;

  CardState state = CardState::off;
};

}  // namespace hcasim
