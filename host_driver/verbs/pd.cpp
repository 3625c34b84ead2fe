#include "host_driver/verbs/pd.hpp"

namespace hcasim {

Result<MptSlot> install_physical_region(Driver& driver, Pd pd, Access rights) {
  Mpt entry = region_entry(pd, rights);
  entry.physical = true;
  entry.length = ~std::uint64_t{0};
  Result<MptSlot> slot = driver.mpt().install(entry);
  if (slot) driver.mpt().grants().grant(slot->key(), driver.platform().memory_map().all().length, rights);
  return slot;
}

Result<MptSlot> install_sink_region(Driver& driver, Pd pd, Extent buffer) {
  constexpr Access rights = Access::local_write | Access::remote_write;
  Mpt entry = region_entry(pd, rights);
  entry.physical = true;
  entry.start = {buffer.address.value};
  entry.length = buffer.length;
  Result<MptSlot> slot = driver.mpt().install(entry);
  if (slot) driver.mpt().grants().grant(slot->key(), buffer.length, rights);
  return slot;
}

Result<std::unique_ptr<ProtectionDomain>> ProtectionDomain::create(Driver& driver, AddressSpace* process) {
  std::unique_ptr<ProtectionDomain> pd(new ProtectionDomain(driver, process));
  pd->enter_kernel();
  const auto number = driver.pds().add(pd.get());
  if (!number) return Errno::enomem;
  pd->number_ = *number;
  pd->numbered_ = true;
  if (process == nullptr) {
    Result<MptSlot> region = install_physical_region(driver, *number, Access::local_write);
    if (!region) return region.error();
    pd->local_region_ = *std::move(region);
  }
  return pd;
}

ProtectionDomain::~ProtectionDomain() {
  if (!numbered_) return;
  enter_kernel();
  if (local_region_) local_region_.remove();
  driver_.pds().remove(number_);
}

}  // namespace hcasim
