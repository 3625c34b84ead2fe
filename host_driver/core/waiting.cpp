#include "host_driver/core/waiting.hpp"

namespace hcasim {

bool Semaphore::acquire(std::uint64_t units, const char* waiting_for) {
  if (claims_.empty() && units <= free_) {
    free_ -= units;
    return false;
  }
  Claim claim{platform_->this_thread(), units};
  claims_.push_back(&claim);
  while (!claim.granted) platform_->sleep(waiting_for);
  return true;
}

void Semaphore::release(std::uint64_t units) {
  free_ += units;
  while (!claims_.empty() && claims_.front()->units <= free_) {
    Claim& claim = *claims_.front();
    claims_.erase(claims_.begin());
    free_ -= claim.units;
    claim.granted = true;
    platform_->wake(claim.thread);
  }
}

}  // namespace hcasim
