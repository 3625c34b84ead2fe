#include "host_driver/modes/parts/staging.hpp"

#include "host_driver/os/address_space.hpp"

namespace hcasim {
namespace {

void copy_extents(Platform& platform, std::span<const Extent> from, std::span<const Extent> to) {
  std::vector<std::byte> bytes;
  for (const Extent& extent : from) {
    bytes.resize(bytes.size() + extent.length);
    platform.load(extent.address, Bytes(bytes).last(extent.length));
  }
  ConstBytes left = bytes;
  for (const Extent& extent : to) {
    platform.store(extent.address, left.first(extent.length));
    left = left.subspan(extent.length);
  }
}

}  // namespace

bool move_staged(Driver& driver, AddressSpace* process, const Exposure& exposure) {
  const Buffer& buffer = exposure.buffer;
  if (process != nullptr && process->touch(buffer.address, buffer.length) != Errno::ok) return false;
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
