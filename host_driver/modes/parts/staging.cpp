#include "host_driver/modes/parts/staging.hpp"

#include "host_driver/os/address_space.hpp"
#include "host_driver/os/copy.hpp"

namespace hcasim {

bool move_staged(Driver& driver, AddressSpace* process, const Exposure& exposure) {
  const Buffer& buffer = exposure.buffer;
  const TouchKind kind = buffer.direction == Direction::write ? TouchKind::load : TouchKind::store;
  if (process != nullptr && process->touch(buffer.address, buffer.length, kind) != Errno::ok) return false;
  if (!driver.platform().moves_payload()) return true;
  std::vector<Extent> own(buffer.pieces.begin(), buffer.pieces.end());
  if (process != nullptr) {
    own.clear();
    process->frames_of(buffer.address, buffer.length, own);
  }
  if (buffer.direction == Direction::write) {
    copy_extents(driver.platform(), own, exposure.staging);
  } else {
    copy_extents(driver.platform(), exposure.staging, own);
  }
  return true;
}

}  // namespace hcasim
