// How an AddressSpace shares its frames with a child, and parts from it again.

#include <array>

#include "host_driver/os/address_space.hpp"

namespace hcasim {

Result<std::unique_ptr<AddressSpace>> AddressSpace::fork() {
  const Turn turn = enter_kernel();
  auto child = std::make_unique<AddressSpace>(driver_);
  child->mappings_ = mappings_;
  child->heap_end_ = heap_end_;
  child->may_share_frames_ = may_share_frames_ = true;

  FrameAllocator& frames = driver_.frames();
  Mappings shared;
  bool out_of_memory = false;
  table_.for_each([&](std::uint64_t page, BusAddress frame) {
    if (!frames.is_pinned(frame) || params_.fork == ForkPolicy::copy_on_write) {
      frames.share(frame);
      child->table_.insert(page, frame);
      shared.append({page, page + 1});
      driver_.platform().spend(params_.free_page);
    } else if (params_.fork == ForkPolicy::dont_fork) {
      child->mappings_.remove({page, page + 1});
    } else if (const std::optional<BusAddress> copy = copy_of(frame)) {
      child->table_.insert(page, *copy);
    } else {
      out_of_memory = true;
    }
  });
  if (out_of_memory) return Errno::enomem;
  // Observers hear of it now and not at each store, which may come from inside one of their own pins.
  for (const PageRange range : shared.all_in(all_user_pages)) tell(MappingChange::shared, range);
  return child;
}

std::optional<BusAddress> AddressSpace::copy_of(BusAddress frame) {
  const std::optional<BusAddress> copy = driver_.frames().map_frame();
  if (!copy) return std::nullopt;
  Platform& platform = driver_.platform();
  std::array<std::byte, page_size> bytes{};
  platform.load(frame, bytes);
  platform.store(*copy, bytes);
  platform.spend(params_.page_fault);
  driver_.probe().count(Counter::page_faults);
  return copy;
}

Errno AddressSpace::unshare(PageRange range) {
  for (std::uint64_t page = range.first; page < range.end; ++page) {
    const std::optional<BusAddress> frame = table_.find(page);
    if (!frame || !driver_.frames().is_shared(*frame)) continue;
    const std::optional<BusAddress> copy = copy_of(*frame);
    if (!copy) return Errno::enomem;
    table_.replace(page, *copy);
    driver_.frames().unmap(*frame);
  }
  return Errno::ok;
}

}  // namespace hcasim
