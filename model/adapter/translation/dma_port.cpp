#include "model/adapter/translation/dma_port.hpp"

#include <algorithm>

namespace hcasim {

bool DmaPort::transact_from_thread(Time& time) {
  // An earlier transaction may have waited past the time that was planned for this one.
  time = std::max(time, sim_now());
  if (payload_.get_data_length() == 0) return true;  // The base protocol has no such read or write.
  sc_core::sc_time delay = delay_until(time);
  socket_->b_transport(payload_, delay);
  time = time_after(delay);
  if (extension_.role == Role::data_only) sc_core::wait(delay);
  return payload_.is_response_ok();
}

}  // namespace hcasim
