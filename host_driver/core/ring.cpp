#include "host_driver/core/ring.hpp"

#include "host_driver/driver.hpp"

namespace hcasim {

Result<Ring> Ring::create(Driver& driver, Pd pd, std::uint64_t bytes, Access rights) {
  Ring ring;
  ring.memory_ = driver.frames().allocate_dma(bytes);
  if (!ring.memory_) return Errno::enomem;
  const Extent extent = ring.extent();
  std::vector<BusAddress> pages;
  for (BusAddress page = extent.address; page < extent.end(); page += page_size) pages.push_back(page);

  Result<MttRange> mtt = driver.mtt().allocate(pages.size());
  if (!mtt) return mtt.error();
  ring.mtt_ = *std::move(mtt);
  if (const Errno error = driver.mtt().fill(ring.mtt_, pages, driver.params().mtt_path); error != Errno::ok)
    return error;

  Mpt entry = region_entry(pd, rights);
  entry.length = extent.length;
  entry.mtt_address = ring.mtt_.address();
  Result<MptSlot> slot = driver.mpt().install(entry);
  if (!slot) return slot.error();
  ring.slot_ = *std::move(slot);
  driver.mpt().grants().grant(ring.lkey(), extent.length, rights);
  return ring;
}

Ring::~Ring() {
  if (slot_) slot_.remove();
}

Result<EntryRing> EntryRing::create(Driver& driver, std::uint32_t entries) {
  Result<Ring> ring = Ring::create(driver, driver.own_pd(), entries * entry_size, Access::local_write);
  if (!ring) return ring.error();
  std::array<std::byte, page_size> page{};
  for (std::size_t owner = owner_offset; owner < page.size(); owner += entry_size)
    page[owner] = owned_by_hardware;
  for (BusAddress at = ring->extent().address; at < ring->extent().end(); at += page_size)
    driver.platform().store(at, page);
  return EntryRing(driver.platform(), *std::move(ring), entries);
}

}  // namespace hcasim
