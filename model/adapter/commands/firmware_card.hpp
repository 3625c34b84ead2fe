#pragma once

#include "firmware_cmds/card.hpp"
#include "model/adapter/queues/completion_unit.hpp"
#include "model/adapter/queues/qp_table.hpp"

namespace hcasim {

/// The adapter as firmware commands see it.
class FirmwareCard final : public Card {
 public:
  FirmwareCard(const CardProfile& profile, ManagementAgent& agent, TableStore& store, Tpt& tpt,
               EventUnit& events, CompletionUnit& completions, QpTable& qps)
      : profile_(profile),
        agent_(agent),
        store_(store),
        tables_(store, {}),
        tpt_(tpt),
        events_(events),
        completions_(completions),
        qps_(qps) {}

  /// Runs a step of a command, whose table accesses start at `time`. Moves `time` to when they are done.
  auto run_step(Time& time, auto step) {
    tables_.time = time;
    const auto result = step(*this);
    time = tables_.time;
    return result;
  }
  /// As after power-on.
  void reset();

  const CardProfile& profile() const override { return profile_; }
  Tables& tables() override { return tables_; }
  ManagementAgent& agent() override { return agent_; }
  std::uint64_t cached_lines() const override { return tpt_.cached_lines(); }
  void close() override;

  bool is_icm_mapped_to(CardAddress icm, Extent host) const override {
    return store_.is_icm_mapped_to(icm, host);
  }
  bool map_icm(CardAddress icm, Extent host) override { return store_.map_icm(icm, host); }
  bool unmap_icm(CardAddress icm, std::uint64_t length) override { return store_.unmap_icm(icm, length); }

  bool has_eq(Eqn eqn) const override { return events_.is_open(eqn); }
  void open_eq(Eqn eqn, const EqContext& context) override { events_.open(eqn, context); }
  void close_eq(Eqn eqn) override { events_.close(eqn); }
  void route_events(std::uint64_t mask, Eqn eqn, bool unmap) override { events_.route(mask, eqn, unmap); }

  bool has_cq(Cqn cqn) const override { return completions_.is_open(cqn); }
  void open_cq(Cqn cqn, const CqContext& context) override { completions_.open(cqn, context); }
  void close_cq(Cqn cqn) override { completions_.close(cqn); }
  bool resize_cq(Cqn cqn, const CqContext& context) override {
    return completions_.resize(cqn, context, tables_.time);
  }

  bool has_srq(Srqn srqn) const override { return qps_.find_srq(srqn) != nullptr; }
  void open_srq(Srqn srqn, const SrqContext& context) override { qps_.open_srq(srqn, context); }
  void close_srq(Srqn srqn) override { qps_.close_srq(srqn); }
  SrqContext srq(Srqn srqn) const override { return qps_.srq_context(srqn); }
  void arm_srq(Srqn srqn, std::uint16_t limit) override { qps_.find_srq(srqn)->arm(limit); }

  QpContext qp(Qpn qpn) const override;
  void set_qp(Qpn qpn, const QpContext& context) override { qps_.set_context(qpn, context); }
  void drain_qp(Qpn qpn, bool announce) override { qps_.find(qpn)->send_queue.drain(announce); }
  void set_special_qp(Qpn on_wire, Qpn qpn) override { qps_.set_special(on_wire, qpn); }

 private:
  const CardProfile& profile_;
  ManagementAgent& agent_;
  TableStore& store_;
  TimedTables tables_;
  Tpt& tpt_;
  EventUnit& events_;
  CompletionUnit& completions_;
  QpTable& qps_;
};

}  // namespace hcasim
