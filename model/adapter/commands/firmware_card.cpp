#include "model/adapter/commands/firmware_card.hpp"

namespace hcasim {

void FirmwareCard::close() {
  qps_.close_all();
  completions_.close_all();
  events_.close_all();
  tpt_.wipe();
}

void FirmwareCard::reset() {
  close();
  state = CardState::off;
  store_.reset();
  agent_.reset();
}

QpContext FirmwareCard::qp(Qpn qpn) const {
  const HardwareQp* found = qps_.at_index_of(qpn);
  return found != nullptr ? found->present_context() : QpContext{};
}

}  // namespace hcasim
