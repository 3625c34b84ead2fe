#pragma once

#include "testbench/experiments/call_bench.hpp"

namespace hcasim {

/// A QP that carries no traffic, for timing what makes, changes and destroys one.
inline Result<std::unique_ptr<Qp>> create_spare_qp(CallBench& bench) {
  return Qp::create(bench.pd, *bench.client.send_cq, *bench.client.receive_cq, {});
}

inline QpAttributes spare_qp_attributes(CallBench& bench) {
  return default_qp_attributes(bench.driver.params(), bench.server.qp->number());
}

/// One that has gone from reset as far as `state`.
inline std::unique_ptr<Qp> spare_qp_in(CallBench& bench, QpState state) {
  std::unique_ptr<Qp> qp = expect_made(create_spare_qp(bench), "create_qp");
  for (const QpState next : {QpState::init, QpState::rtr, QpState::rts, QpState::drained}) {
    if (qp->state() != state) expect_done(qp->modify(next, spare_qp_attributes(bench)), "modify_qp");
  }
  return qp;
}

}  // namespace hcasim
