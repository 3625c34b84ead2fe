#include "host_driver/verbs/fast_region.hpp"

namespace hcasim {

Result<FastRegion> FastRegion::allocate(ProtectionDomain& pd, std::uint32_t max_pages) {
  Driver& driver = pd.driver();
  if (pd.process() != nullptr) return Errno::eperm;
  if (!driver.device().limits.fast_register) return Errno::enosys;
  if (max_pages > FastRegisterSegment::max_pages) return Errno::einval;

  FastRegion region;
  region.max_pages_ = max_pages;
  region.page_list_ = driver.frames().allocate_dma(max_pages * mtt_entry_size);
  if (!region.page_list_) return Errno::enomem;
  Result<MttRange> mtt = driver.mtt().allocate(max_pages);
  if (!mtt) return mtt.error();
  region.mtt_ = *std::move(mtt);
  Result<MptSlot> slot = driver.mpt().install(region.free_entry(pd.number()));
  if (!slot) return slot.error();
  region.slot_ = *std::move(slot);
  region.pd_ = pd.join();
  return region;
}

Mpt FastRegion::free_entry(Pd pd) const {
  Mpt entry = region_entry(pd, Access::local_read);
  entry.status = MptStatus::free;
  entry.may_invalidate = entry.may_fast_register = entry.may_grant_remote = true;
  entry.mtt_address = mtt_.address();
  entry.mtt_count = max_pages_;
  return entry;
}

Result<SendRequest> FastRegion::fast_register(std::span<const BusAddress> pages, VirtualAddress iova,
                                              std::uint64_t length, Access rights) {
  if (!pd_ || pages.size() > max_pages_ || length > pages.size() * page_size ||
      iova.pages_spanned(length) > pages.size())
    return Errno::einval;
  Driver& driver = pd_->driver();
  std::array<std::byte, FastRegisterSegment::max_pages * mtt_entry_size> list;
  for (std::size_t i = 0; i < pages.size(); ++i)
    store_be64(list, i * mtt_entry_size, MttEntry::present_at(pages[i]).value);
  driver.platform().spend(driver.costs().page_list * pages.size());
  driver.platform().store(page_list_.address(), ConstBytes(list).first(pages.size() * mtt_entry_size));
  slot_.advance_key();
  return SendRequest{.opcode = WqeOpcode::fast_register,
                     .key = key(),
                     .address = iova,
                     .length = length,
                     .rights = rights,
                     .page_list = page_list_.address()};
}

Errno FastRegion::reinstall() {
  if (const Errno error = slot_.remove(); error != Errno::ok) return error;
  return slot_.install(free_entry(pd_->number()));
}

Errno FastRegion::deallocate() {
  if (!pd_) return Errno::einval;
  const Errno error = slot_.remove();
  slot_ = {};
  mtt_ = {};
  page_list_ = {};
  pd_.reset();
  return error;
}

}  // namespace hcasim
