#include "testbench/protocol/app_memory.hpp"

#include <algorithm>

#include "host_driver/driver.hpp"

namespace hcasim {
namespace {

constexpr unsigned process_shift = 47;
constexpr std::uint64_t process_span = std::uint64_t{1} << process_shift;
/// Where the kernel puts what it places itself: beyond every address that a workload can name.
constexpr VirtualAddress own_maps_start{(AppMemory::max_processes + 1) * process_span};

}  // namespace

AppMemory::AppMemory(Driver& driver, const ProtocolParams& params)
    : contiguous_(params.contiguous),
      inline_limit_(params.inline_limit),
      kernel_buffers_(driver.platform().memory_map().kernel_buffers()),
      waiters_(driver.platform()) {
  if (params.user_space) process_.emplace(driver, own_maps_start);
}

VirtualAddress AppMemory::folded(std::uint32_t process, VirtualAddress address) {
  return {std::uint64_t{process % max_processes} << process_shift | address.value % process_span};
}

VirtualRange AppMemory::folded(std::uint32_t process, VirtualAddress address, std::uint64_t length) {
  return {folded(process, address), std::min(length, process_span - address.value % process_span)};
}

std::pair<std::uint32_t, VirtualAddress> AppMemory::unfolded(VirtualAddress named) {
  return {static_cast<std::uint32_t>(named.value >> process_shift), {named.value % process_span}};
}

VirtualAddress AppMemory::locate(std::uint32_t process, VirtualAddress address) const {
  return moves_.first_part({folded(process, address), 1}).start;
}

VirtualAddress AppMemory::named_start(const Event& io) const {
  const VirtualAddress named = io.address.value_or(VirtualAddress{});
  if (process_) return folded(io.process, named);
  // Processes lie apart in physical memory too.
  return named +
         (io.process == 0 ? 0 : mix_bits(io.process) / page_size * page_size % kernel_buffers_.length);
}

void AppMemory::populate(std::uint32_t process, VirtualAddress address, std::uint64_t length) {
  if (!process_) return;
  address = folded(process, address);
  if (process_->ensure_mapped(address, length) != Errno::ok ||
      process_->touch(address, length) != Errno::ok) {
    throw InputError({"workload.footprint"},
                     "the buffers do not fit in the half of host.memory that processes get");
  }
  process_->fault_account().close(PageRange::of(address, length));
}

bool AppMemory::any_shares_a_page(const std::vector<Range>& ranges, Range range) {
  return std::any_of(ranges.begin(), ranges.end(),
                     [&](const Range& other) { return range.shares_a_page(other); });
}

bool AppMemory::acquire(const Event& io, std::uint64_t offset, std::uint64_t length) {
  if (!process_) return true;
  const Range range{named_start(io) + offset, length};
  waiters_.wait_until("its buffer to be mapped", [&] { return !any_shares_a_page(changing_, range); });
  in_use_.push_back(range);
  const bool present = moves_.for_each_part(range, [&](Range part) {
    return process_->ensure_mapped(part.start, part.length) == Errno::ok &&
           process_->provide(part.start, part.length) == Errno::ok;
  });
  if (!present) release(io, offset, length);
  return present;
}

void AppMemory::release(const Event& io, std::uint64_t offset, std::uint64_t length) {
  if (!process_) return;
  const Range range{named_start(io) + offset, length};
  moves_.for_each_part(range, [&](Range part) {
    process_->fault_account().close(PageRange::of(part.start, part.length));
    return true;
  });
  in_use_.erase(std::find(in_use_.begin(), in_use_.end(), range));
  waiters_.wake_all();
}

void AppMemory::account_for_first_touch(const Event& io, Direction direction) {
  const bool sends = direction == Direction::write;
  if (!sends && io.size > inline_limit_) return;
  moves_.for_each_part({named_start(io), io.size}, [&](Range part) {
    if (sends) {
      process_->fault_account().written_by_program(PageRange::of(part.start, part.length));
    } else {
      process_->touch(part.start, part.length);  // No mode sees it: the protocol copies it out of a message.
    }
    return true;
  });
}

void AppMemory::add_kernel_extents(VirtualAddress address, std::uint64_t length, bool contiguous,
                                   std::vector<Extent>& extents) const {
  constexpr std::uint64_t scatter = 0x9E3779B1;  // Odd, so no two pages share a frame.
  while (length > 0) {
    const std::uint64_t place =
        (contiguous ? address.value : address.page_start().value * scatter + address.page_offset()) &
        (kernel_buffers_.length - 1);
    const std::uint64_t bytes =
        std::min(length, contiguous ? kernel_buffers_.length - place : page_size - address.page_offset());
    extents.push_back({kernel_buffers_.address + place, bytes});
    address += bytes;
    length -= bytes;
  }
}

Buffer AppMemory::describe(const Event& io, std::uint64_t offset, std::uint64_t length, Direction direction,
                           std::vector<Extent>& extents) {
  const VirtualAddress start = named_start(io);
  extents.clear();
  if (process_) {
    account_for_first_touch(io, direction);
    const Range part = moves_.first_part({start + offset, length});
    process_->frames_of(part.start, part.length, extents);
    return {part.start, part.length, {}, direction};
  }
  if (io.layout.empty()) add_kernel_extents(start + offset, length, contiguous_, extents);
  VirtualAddress page = start.page_start();
  for (std::uint64_t skip = offset, rest = length; const LayoutPiece& piece : io.layout) {
    const std::uint64_t skipped = std::min(skip, piece.length);
    const std::uint64_t taken = std::min(rest, piece.length - skipped);
    add_kernel_extents(page + piece.offset + skipped, taken, true, extents);
    skip -= skipped;
    rest -= taken;
    page += (ceil_div(piece.offset + piece.length, page_size) + 1) * page_size;
  }
  return {start + offset, length, extents, direction};
}

void AppMemory::change(std::initializer_list<Range> ranges, auto action) {
  waiters_.wait_until("I/O on memory that it unmaps", [&] {
    return std::none_of(ranges.begin(), ranges.end(), [&](Range range) {
      return any_shares_a_page(in_use_, range) || any_shares_a_page(changing_, range);
    });
  });
  changing_.insert(changing_.end(), ranges);
  action();
  for (const Range range : ranges) changing_.erase(std::find(changing_.begin(), changing_.end(), range));
  waiters_.wake_all();
}

/// Where the range is now, if it is in one piece, and otherwise where the workload asks for it.
void AppMemory::map(Range range) {
  if (moves_.first_part(range).length < range.length) unmap(range);
  if (Result<VirtualAddress> mapped = process_->map(range.length, moves_.first_part(range).start))
    moves_.move(range, *mapped);
}

void AppMemory::unmap(Range range) {
  moves_.for_each_part(range,
                       [&](Range part) { return process_->unmap(part.start, part.length) == Errno::ok; });
  moves_.move(range, range.start);
}

void AppMemory::unmap_if_there(Range range) {
  if (moves_.first_part(range) != range ||
      process_->mappings().first_in(PageRange::of(range.start, range.length)))
    unmap(range);
}

void AppMemory::remap(Range range, Range target) {
  const Range source = moves_.first_part(range);
  const bool in_place = target.start == range.start;
  const bool one_call_can = source.length == range.length &&
                            target.start.page_offset() == range.start.page_offset() &&
                            (in_place || !target.shares_a_page(range));
  if (!one_call_can) {
    unmap(range);
    return map(target);
  }
  // The recorded call found its new addresses free, or cleared them.
  PageRange gained = PageRange::of(target.start, target.length);
  if (in_place) gained.first = PageRange::of(range.start, range.length).end;
  if (gained.pages() > 0) unmap_if_there({gained.address(), gained.bytes()});

  Result<VirtualAddress> moved =
      process_->remap(source.start, source.length, target.length, in_place ? source.start : target.start);
  if (!moved) return;
  moves_.move(range, range.start);
  moves_.move(target, *moved);
}

void AppMemory::renew(const Event& io) {
  const Range range{named_start(io), io.size};
  if (!process_ || any_shares_a_page(in_use_, range)) return;
  change({range}, [&] {
    unmap(range);
    map(range);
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
  const Range range = folded(event.process, named, length);
  if (range.length == 0) return;
  if (kind == EventKind::remap) {
    const Range target = folded(event.process, event.new_address, event.new_size);
    if (target.length > 0) change({range, target}, [&] { remap(range, target); });
    return;
  }
  change({range}, [&] {
    if (kind == EventKind::map) map(range);
    if (kind == EventKind::unmap) unmap(range);
    if (kind == EventKind::discard) {
      moves_.for_each_part(
          range, [&](Range part) { return process_->discard(part.start, part.length) == Errno::ok; });
    }
  });
}

}  // namespace hcasim
