// The calls of AddressSpace that reach its frames.

#include "host_driver/core/limits.hpp"
#include "host_driver/os/address_space.hpp"

namespace hcasim {

std::optional<PageRange> AddressSpace::fault(std::uint64_t page) {
  const std::uint64_t base = page - page % pages_per_huge_page;
  const PageRange huge_page{base, base + pages_per_huge_page};
  const bool fits_huge = params_.huge_pages && table_.leaf_is_empty(page) && !mappings_.first_hole(huge_page);
  if (const auto huge = fits_huge ? driver_.frames().map_huge_frame() : std::nullopt) {
    for (std::uint64_t i = 0; i < pages_per_huge_page; ++i) table_.insert(base + i, *huge + i * page_size);
    return huge_page;
  }
  const auto frame = driver_.frames().map_frame();
  if (!frame) return std::nullopt;
  table_.insert(page, *frame);
  return PageRange{page, page + 1};
}

Errno AddressSpace::fault_in(VirtualAddress address, std::uint64_t length, auto on_fault) {
  if (!is_mapped(address, length)) return Errno::efault;
  const PageRange range = PageRange::of(address, length);
  if (range.pages() > driver_.frames().total_frames()) {
    driver_.probe().note_limit(process_memory_ran_out);
    return Errno::enomem;
  }
  for (std::uint64_t page = range.first; page < range.end; ++page) {
    if (table_.find(page)) continue;
    const std::optional<PageRange> given = fault(page);
    if (!given) return Errno::enomem;
    driver_.probe().count(Counter::page_faults);
    on_fault(*given);
  }
  return Errno::ok;
}

Errno AddressSpace::touch(VirtualAddress address, std::uint64_t length, TouchKind kind) {
  if (length == 0) return Errno::ok;
  Platform& platform = driver_.platform();
  const Errno error =
      fault_in(address, length, [&](PageRange given) { platform.spend(faults_.charge(given)); });
  if (error != Errno::ok) return error;
  const PageRange range = PageRange::of(address, length);
  platform.spend(faults_.collect(range));
  return kind == TouchKind::store && may_share_frames_ ? unshare(range) : Errno::ok;
}

Errno AddressSpace::provide(VirtualAddress address, std::uint64_t length) {
  if (length == 0) return Errno::ok;
  return fault_in(address, length, [&](PageRange given) { faults_.defer(given); });
}

Errno AddressSpace::transfer(VirtualAddress address, std::uint64_t length, TouchKind kind, auto move_piece) {
  if (const Errno error = touch(address, length, kind); error != Errno::ok) return error;
  std::vector<Extent> pieces;
  frames_of(address, length, pieces);
  std::uint64_t done = 0;
  for (const Extent& piece : pieces) {
    move_piece(piece, done);
    done += piece.length;
  }
  return Errno::ok;
}

Errno AddressSpace::read(VirtualAddress address, Bytes into) {
  return transfer(address, into.size(), TouchKind::load, [&](Extent piece, std::uint64_t offset) {
    driver_.platform().load(piece.address, into.subspan(offset, piece.length));
  });
}

Errno AddressSpace::write(VirtualAddress address, ConstBytes data) {
  return transfer(address, data.size(), TouchKind::store, [&](Extent piece, std::uint64_t offset) {
    driver_.platform().store(piece.address, data.subspan(offset, piece.length));
  });
}

std::uint64_t AddressSpace::lockable_pages() const {
  const std::uint64_t memory = driver_.frames().total_frames();
  if (params_.lock_limit == 0) return memory;
  return std::min(memory, (params_.lock_limit - std::min(params_.lock_limit, locked_bytes())) / page_size);
}

Result<Pin> AddressSpace::pin(VirtualAddress address, std::uint64_t length, bool replacing) {
  if (!is_user_range(address, length)) return Errno::einval;
  const PageRange range = PageRange::of(address, length);
  if (!replacing && range.pages() > lockable_pages()) {
    const bool memory_allows = range.pages() <= driver_.frames().total_frames();
    driver_.probe().note_limit(memory_allows ? lock_limit_reached : process_memory_ran_out);
    return Errno::enomem;
  }
  // The adapter may write, so a pin counts as a store.
  if (const Errno error = touch(address, length); error != Errno::ok) return error;
  std::vector<BusAddress> frames;
  frames.reserve(range.pages());
  for (std::uint64_t page = range.first; page < range.end; ++page)
    frames.push_back(table_.find(page).value_or(BusAddress{}));
  return Pin(driver_, locked_bytes_, std::move(frames));
}

bool AddressSpace::frames_of(VirtualAddress address, std::uint64_t length,
                             std::vector<Extent>& extents) const {
  bool all_present = true;
  while (length > 0) {
    const std::uint64_t part = std::min(length, page_size - address.page_offset());
    if (const auto frame = table_.find(address.page_number())) {
      append_extent(extents, {*frame + address.page_offset(), part});
    } else {
      all_present = false;
    }
    address += part;
    length -= part;
  }
  return all_present;
}

}  // namespace hcasim
