#include "testbench/protocol/app_memory.hpp"

#include <algorithm>
#include <boost/icl/interval_map.hpp>

#include "host_driver/driver.hpp"

namespace hcasim {
namespace {

constexpr unsigned process_shift = 47;
constexpr std::uint64_t process_span = std::uint64_t{1} << process_shift;

}  // namespace

/// How far each moved range is from where the workload thinks it is.
struct AppMemory::Moves {
  boost::icl::interval_map<std::uint64_t, std::uint64_t> offsets;
};

AppMemory::AppMemory(Driver& driver, const ProtocolParams& params)
    : contiguous_(params.contiguous),
      half_(driver.platform().memory_size() / 2),
      waiters_(driver.platform()),
      moves_(std::make_unique<Moves>()) {
  if (params.user_space) process_.emplace(driver);
}

AppMemory::~AppMemory() = default;

VirtualAddress AppMemory::folded(std::uint32_t process, VirtualAddress address) {
  return {std::uint64_t{process % max_processes} << process_shift | address.value % process_span};
}

VirtualAddress AppMemory::locate(std::uint32_t process, VirtualAddress address) const {
  const VirtualAddress wanted = folded(process, address);
  return moves_->offsets.empty() ? wanted : wanted + moves_->offsets(wanted.value);
}

void AppMemory::set_offset(Range range, std::uint64_t offset) {
  const std::uint64_t first = range.start.page_start().value;
  const auto pages = boost::icl::interval<std::uint64_t>::right_open(
      first, first + range.start.pages_spanned(range.length) * page_size);
  moves_->offsets.erase(pages);
  moves_->offsets.add({pages, offset});
}

void AppMemory::populate(VirtualAddress address, std::uint64_t length) {
  if (!process_) return;
  if (process_->ensure_mapped(address, length) != Errno::ok ||
      process_->touch(address, length) != Errno::ok) {
    throw InputError({"workload.footprint"},
                     "the buffers do not fit in the half of host.memory that processes get");
  }
}

bool AppMemory::any_shares_a_page(const std::vector<Range>& ranges, Range range) {
  return std::any_of(ranges.begin(), ranges.end(),
                     [&](const Range& other) { return range.shares_a_page(other); });
}

std::optional<VirtualAddress> AppMemory::acquire(const Event& io, std::uint64_t offset,
                                                 std::uint64_t length) {
  const VirtualAddress named = io.address.value_or(VirtualAddress{});
  // Processes lie apart in physical memory too.
  if (!process_) return named + (io.process == 0 ? 0 : mix_bits(io.process) / page_size * page_size % half_);

  const Range range{folded(io.process, named) + offset, length};
  waiters_.wait_until("its buffer to be mapped", [&] { return !any_shares_a_page(changing_, range); });
  const VirtualAddress start = locate(io.process, named);
  if (process_->ensure_mapped(start + offset, length) != Errno::ok ||
      process_->touch(start + offset, length) != Errno::ok) {
    return std::nullopt;
  }
  in_use_.push_back(range);
  return start;
}

void AppMemory::release(const Event& io, std::uint64_t offset, std::uint64_t length) {
  if (!process_) return;
  const Range range{folded(io.process, io.address.value_or(VirtualAddress{})) + offset, length};
  in_use_.erase(std::find(in_use_.begin(), in_use_.end(), range));
  waiters_.wake_all();
}

void AppMemory::add_kernel_extents(VirtualAddress address, std::uint64_t length, bool contiguous,
                                   std::vector<Extent>& extents) const {
  constexpr std::uint64_t scatter = 0x9E3779B1;  // Odd, so no two pages share a frame.
  while (length > 0) {
    const std::uint64_t place =
        (contiguous ? address.value : address.page_start().value * scatter + address.page_offset()) &
        (half_ - 1);
    const std::uint64_t bytes =
        std::min(length, contiguous ? half_ - place : page_size - address.page_offset());
    extents.push_back({{half_ + place}, bytes});
    address += bytes;
    length -= bytes;
  }
}

void AppMemory::find_extents(const Event& io, VirtualAddress start, std::uint64_t offset,
                             std::uint64_t length, std::vector<Extent>& extents) const {
  extents.clear();
  if (process_) {
    process_->frames_of(start + offset, length, extents);
  } else if (io.layout.empty()) {
    add_kernel_extents(start + offset, length, contiguous_, extents);
  } else {
    VirtualAddress page = start.page_start();
    for (const LayoutPiece& piece : io.layout) {
      const std::uint64_t skipped = std::min(offset, piece.length);
      const std::uint64_t taken = std::min(length, piece.length - skipped);
      add_kernel_extents(page + piece.offset + skipped, taken, true, extents);
      offset -= skipped;
      length -= taken;
      page += (ceil_div(piece.offset + piece.length, page_size) + 1) * page_size;
    }
  }
}

void AppMemory::change(Range range, auto action) {
  waiters_.wait_until("I/O on memory that it unmaps", [&] {
    return !any_shares_a_page(in_use_, range) && !any_shares_a_page(changing_, range);
  });
  changing_.push_back(range);
  action(*process_);
  changing_.erase(std::find(changing_.begin(), changing_.end(), range));
  waiters_.wake_all();
}

void AppMemory::map(AddressSpace& space, Range range, VirtualAddress at) {
  if (Result<VirtualAddress> mapped = space.map(range.length, at)) set_offset(range, *mapped - range.start);
}

void AppMemory::renew(const Event& io) {
  const VirtualAddress named = io.address.value_or(VirtualAddress{});
  const Range range{folded(io.process, named), io.size};
  if (!process_ || any_shares_a_page(in_use_, range)) return;
  change(range, [&](AddressSpace& space) {
    const VirtualAddress at = locate(io.process, named);
    space.unmap(at, io.size);
    map(space, range, at);
  });
}

// A call that failed here leaves a hole or the old pages, and an I/O that finds a hole maps it.
void AppMemory::apply(const Event& event) {
  if (!process_ || !event.address) return;
  EventKind kind = event.kind;
  VirtualAddress named = *event.address;
  std::uint64_t length = event.size;
  if (kind == EventKind::brk) {
    const VirtualAddress end = (named + (page_size - 1)).page_start();
    const VirtualAddress old_end =
        std::exchange(heap_ends_.try_emplace(event.process, end).first->second, end);
    kind = end > old_end ? EventKind::map : EventKind::unmap;
    named = std::min(end, old_end);
    length = std::max(end, old_end) - named;
  }
  const Range range{folded(event.process, named),
                    std::min(length, process_span - named.value % process_span)};
  if (range.length == 0) return;

  change(range, [&](AddressSpace& space) {
    const VirtualAddress at = locate(event.process, named);
    if (kind == EventKind::map) {
      map(space, range, at);
    } else if (kind == EventKind::discard) {
      space.discard(at, range.length);
    } else if (kind == EventKind::unmap) {
      space.unmap(at, range.length);
      set_offset(range, 0);
    } else if (kind == EventKind::remap) {
      const Range target{folded(event.process, event.new_address), event.new_size};
      Result<VirtualAddress> moved =
          space.remap(at, range.length, target.length, locate(event.process, event.new_address));
      set_offset(range, 0);
      if (moved) set_offset(target, *moved - target.start);
    }
  });
}

}  // namespace hcasim
