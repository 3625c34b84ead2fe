#include "model/adapter/commands/firmware_card.hpp"

#include "model/adapter/core.hpp"

namespace hcasim {

const CardProfile& FirmwareCard::profile() const { return core_.params.card; }
Tables& FirmwareCard::tables() { return core_.tables; }
std::uint64_t FirmwareCard::cached_lines() const { return core_.tpt.cached_lines(); }

void FirmwareCard::close() {
  for (const std::unique_ptr<HardwareQp>& qp : core_.qps) {
    if (qp) qp->set_context({});
  }
  core_.completions.close_all();
  core_.events.close_all();
  core_.tpt.wipe();
}

bool FirmwareCard::map_icm(CardAddress icm, Extent host) { return core_.tables.map_icm(icm, host); }
bool FirmwareCard::unmap_icm(CardAddress icm, std::uint64_t length) {
  return core_.tables.unmap_icm(icm, length);
}

bool FirmwareCard::has_eq(Eqn eqn) const { return core_.events.is_open(eqn); }
void FirmwareCard::open_eq(Eqn eqn, const EqContext& context) { core_.events.open(eqn, context); }
void FirmwareCard::close_eq(Eqn eqn) { core_.events.close(eqn); }
void FirmwareCard::route_events(std::uint64_t mask, Eqn eqn, bool unmap) {
  core_.events.route(mask, eqn, unmap);
}

bool FirmwareCard::has_cq(Cqn cqn) const { return core_.completions.is_open(cqn); }
void FirmwareCard::open_cq(Cqn cqn, const CqContext& context) { core_.completions.open(cqn, context); }
void FirmwareCard::close_cq(Cqn cqn) { core_.completions.close(cqn); }

QpContext FirmwareCard::qp(Qpn qpn) const {
  const HardwareQp* found = core_.find_qp(qpn);
  return found != nullptr ? found->context : QpContext{};
}

void FirmwareCard::set_qp(Qpn qpn, const QpContext& context) {
  if (core_.find_qp(qpn) == nullptr) {
    if (context.state == QpState::reset) return;
    if (raw(qpn) >= core_.qps.size()) core_.qps.resize(raw(qpn) + 1);
    core_.qps[raw(qpn)] = std::make_unique<HardwareQp>(core_, qpn);
  }
  core_.qps[raw(qpn)]->set_context(context);
}

}  // namespace hcasim
