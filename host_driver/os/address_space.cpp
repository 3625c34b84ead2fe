// The calls that change what a process has mapped.

#include "host_driver/os/address_space.hpp"

#include <algorithm>

namespace hcasim {

AddressSpace::AddressSpace(Driver& driver, VirtualAddress first_map)
    : driver_(driver),
      params_(driver.params().os),
      first_map_page_(first_map.page_number()),
      search_from_(first_map_page_),
      faults_(params_),
      changing_(driver.platform(), 1) {}

AddressSpace::~AddressSpace() {
  table_.remove_if(all_user_pages.first, all_user_pages.end, [&](std::uint64_t, BusAddress frame) {
    driver_.frames().unmap(frame);
    return true;
  });
}

Result<VirtualAddress> AddressSpace::map(std::uint64_t length, std::optional<VirtualAddress> at) {
  const Turn turn = enter_kernel();
  const VirtualAddress wanted = at.value_or(VirtualAddress{});
  if (!is_user_range(wanted, length)) return Errno::einval;
  const auto range = place(wanted.pages_spanned(length), at);
  if (!range) return Errno::enomem;
  add(*range);
  return range->address() + wanted.page_offset();
}

Errno AddressSpace::unmap(VirtualAddress address, std::uint64_t length) {
  const Turn turn = enter_kernel();
  if (!is_user_range(address, length)) return Errno::einval;
  remove(PageRange::of(address, length));
  return Errno::ok;
}

Result<VirtualAddress> AddressSpace::remap(VirtualAddress address, std::uint64_t length,
                                           std::uint64_t new_length, std::optional<VirtualAddress> to) {
  const Turn turn = enter_kernel();
  const VirtualAddress wanted = to.value_or(address);
  if (!is_user_range(wanted, new_length) || wanted.page_offset() != address.page_offset())
    return Errno::einval;
  if (!is_mapped(address, length)) return Errno::efault;
  const PageRange old = PageRange::of(address, length);
  const PageRange resized = PageRange::of(wanted, new_length);
  if (wanted == address && !obstacle_in({old.end, resized.end})) {
    remove({resized.end, old.end});
    add({old.end, resized.end});
    return address;
  }
  if (wanted != address && resized.overlap(old).pages() > 0) return Errno::einval;
  const auto range = place(resized.pages(), wanted == address ? std::nullopt : to);
  if (!range) return Errno::enomem;

  std::vector<std::pair<std::uint64_t, BusAddress>> moving;
  table_.remove_if(old.first, std::min(old.end, old.first + range->pages()),
                   [&](std::uint64_t page, BusAddress frame) {
                     moving.emplace_back(page - old.first, frame);
                     return true;
                   });
  mappings_.add(*range);
  for (const auto& [offset, frame] : moving) table_.insert(range->first + offset, frame);
  remove(old);
  tell(MappingChange::mapped, *range);
  return range->address() + address.page_offset();
}

Errno AddressSpace::set_break(VirtualAddress end) {
  const Turn turn = enter_kernel();
  if (end < heap_start || end > map_start) return Errno::enomem;
  const std::uint64_t old_end = ceil_div(heap_end_.value, page_size);
  const std::uint64_t new_end = ceil_div(end.value, page_size);
  if (obstacle_in({old_end, new_end})) return Errno::enomem;
  heap_end_ = end;
  remove({new_end, old_end});
  add({old_end, new_end});
  return Errno::ok;
}

Errno AddressSpace::discard(VirtualAddress address, std::uint64_t length) {
  const Turn turn = enter_kernel();
  if (!is_user_range(address, length)) return Errno::einval;
  drop_frames(MappingChange::discarded, PageRange::of(address, length));
  return Errno::ok;
}

Errno AddressSpace::ensure_mapped(VirtualAddress address, std::uint64_t length) {
  if (!is_user_range(address, length)) return Errno::einval;
  if (is_mapped(address, length)) return Errno::ok;
  const Turn turn = take_turn();
  while (const auto hole = mappings_.first_hole(PageRange::of(address, length))) add(*hole);
  return Errno::ok;
}

void AddressSpace::ensure_unmapped(PageRange range) {
  const Turn turn = take_turn();
  remove(range);
}

Turn AddressSpace::enter_kernel() {
  driver_.charge_system_call();
  driver_.platform().spend(params_.map_call);
  return take_turn();
}

std::optional<PageRange> AddressSpace::reserved_in(PageRange range) const {
  if (range.pages() == 0) return std::nullopt;
  for (const MappingObserver* observer : observers_) {
    if (const auto reserved = observer->reserved_in(range)) return reserved;
  }
  return std::nullopt;
}

std::optional<PageRange> AddressSpace::obstacle_in(PageRange range) const {
  const auto mapping = mappings_.first_in(range);
  return mapping ? mapping : reserved_in(range);
}

std::optional<PageRange> AddressSpace::place(std::uint64_t pages, std::optional<VirtualAddress> wanted) {
  if (wanted) {
    const PageRange range{wanted->page_number(), wanted->page_number() + pages};
    remove(range);
    if (!reserved_in(range)) return range;
  }
  const std::uint64_t alignment =
      params_.huge_pages && pages >= pages_per_huge_page ? pages_per_huge_page : 1;
  for (std::uint64_t first = search_from_; first + alignment + pages <= all_user_pages.end;) {
    first = ceil_div(first, alignment) * alignment;
    const auto obstacle = obstacle_in({first, first + pages});
    if (!obstacle) {
      search_from_ = first + pages;
      return PageRange{first, first + pages};
    }
    first = obstacle->end;
  }
  return std::nullopt;
}

void AddressSpace::add(PageRange range) {
  if (range.pages() == 0) return;
  mappings_.add(range);
  tell(MappingChange::mapped, range);
}

void AddressSpace::remove(PageRange range) {
  if (!mappings_.first_in(range)) return;
  mappings_.remove(range);
  // Like a real kernel, it hands out again first what was given back.
  if (range.end > first_map_page_ && !reserved_in(range)) {
    search_from_ = std::clamp(range.first, first_map_page_, search_from_);
  }
  drop_frames(MappingChange::unmapped, range);
}

void AddressSpace::drop_frames(MappingChange change, PageRange range) {
  std::vector<BusAddress> lost;
  std::uint64_t operations = 0;
  table_.remove_if(range.first, range.end, [&](std::uint64_t page, BusAddress frame) {
    if (operations == 0 || page % pages_per_huge_page == 0 || !driver_.frames().is_huge(frame)) ++operations;
    if (change == MappingChange::discarded && reserved_in({page, page + 1}) &&
        !driver_.frames().is_shared(frame)) {
      driver_.platform().clear_pages({frame, page_size});
      return false;
    }
    lost.push_back(frame);
    return true;
  });
  driver_.platform().spend(params_.free_page * operations);
  faults_.close(range);
  tell(change, range);
  // The frame freed last is used first, so this order keeps neighbours together.
  std::for_each(lost.rbegin(), lost.rend(), [&](BusAddress frame) { driver_.frames().unmap(frame); });
}

void AddressSpace::tell(MappingChange change, PageRange range) {
  // Observers may come and go while one of them sleeps.
  for (MappingObserver* observer : std::vector(observers_)) {
    if (std::find(observers_.begin(), observers_.end(), observer) != observers_.end())
      observer->on_change(change, range);
  }
}

}  // namespace hcasim
