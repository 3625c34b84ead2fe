// The calls of AddressSpace that reach its frames.

#include "host_driver/os/address_space.hpp"

namespace hcasim {

bool AddressSpace::fault(std::uint64_t page) {
  const std::uint64_t base = page - page % pages_per_huge_page;
  const bool fits_huge = params_.huge_pages && table_.leaf_is_empty(page) &&
                         !mappings_.first_hole({base, base + pages_per_huge_page});
  if (const auto huge = fits_huge ? driver_.frames().map_huge_frame() : std::nullopt) {
    for (std::uint64_t i = 0; i < pages_per_huge_page; ++i) table_.insert(base + i, *huge + i * page_size);
    driver_.platform().spend(params_.huge_fault);
  } else if (const auto frame = driver_.frames().map_frame()) {
    table_.insert(page, *frame);
    driver_.platform().spend(params_.page_fault);
  } else {
    return false;
  }
  driver_.probe().count(Counter::page_faults);
  return true;
}

Errno AddressSpace::touch(VirtualAddress address, std::uint64_t length) {
  if (length == 0) return Errno::ok;
  if (!is_mapped(address, length)) return Errno::efault;
  const PageRange range = PageRange::of(address, length);
  if (range.pages() > driver_.frames().total_frames()) return Errno::enomem;
  for (std::uint64_t page = range.first; page < range.end; ++page) {
    if (!table_.find(page) && !fault(page)) return Errno::enomem;
  }
  return Errno::ok;
}

Errno AddressSpace::transfer(VirtualAddress address, std::uint64_t length, auto move_piece) {
  if (const Errno error = touch(address, length); error != Errno::ok) return error;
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
  return transfer(address, into.size(), [&](Extent piece, std::uint64_t offset) {
    driver_.platform().load(piece.address, into.subspan(offset, piece.length));
  });
}

Errno AddressSpace::write(VirtualAddress address, ConstBytes data) {
  return transfer(address, data.size(), [&](Extent piece, std::uint64_t offset) {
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
  if (!replacing && range.pages() > lockable_pages()) return Errno::enomem;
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
