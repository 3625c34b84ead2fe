#include "bridges/exec/server/program_memory.hpp"

namespace hcasim::exec {
namespace {

/// `action` gets each frame, and where the program has it.
void for_each_frame(PageRange range, const AddressSpace& space, auto action) {
  for (std::uint64_t page = range.first; page < range.end; ++page) {
    if (const auto frame = space.frame_of(page)) action(*frame, VirtualAddress{page * page_size});
  }
}

}  // namespace

ProgramMemory::~ProgramMemory() { lose(all_user_pages); }

Errno ProgramMemory::prepare(VirtualAddress address, std::uint64_t length) {
  for (const PageRange range : std::exchange(lost_, {})) space_.ensure_unmapped(range);
  return space_.ensure_mapped(address, length);
}

void ProgramMemory::back(VirtualAddress address, std::uint64_t length) {
  while (const auto hole = backed_.first_hole(PageRange::of(address, length))) {
    for_each_frame(*hole, space_, [&](BusAddress frame, VirtualAddress place) {
      card_.node.memory.bytes.set_backing(frame.value, this, place.value);
      card_.lost_pages.remove(frame);
    });
    backed_.add(*hole);
    watch_->watch(*hole);
  }
}

void ProgramMemory::lose(PageRange range) {
  for (const PageRange backed : backed_.all_in(range)) {
    lost_.push_back(backed.overlap(range));
    for_each_frame(lost_.back(), space_, [&](BusAddress frame, VirtualAddress place) {
      card_.node.memory.bytes.set_backing(frame.value, nullptr, 0);
      card_.lost_pages.add(frame, process_, place);
    });
  }
  backed_.remove(range);
}

// If the program has died, a page reads as zero and writes to it are lost.
void ProgramMemory::read(std::uint64_t place, Bytes into) {
  if (::pread(file_.get(), into.data(), into.size(), static_cast<off_t>(place)) <= 0)
    std::fill(into.begin(), into.end(), std::byte{0});
}

void ProgramMemory::write(std::uint64_t place, ConstBytes data) {
  card_.account.bytes_written += data.size();
  card_.account.last_write = sim_now();
  // Programs watch a message's last byte, and the kernel's copy stores in any order.
  const std::size_t last = data.size() - 1;
  if (::pwrite(file_.get(), data.data(), last, static_cast<off_t>(place)) < 0) return;
  if (::pwrite(file_.get(), &data[last], 1, static_cast<off_t>(place + last)) == 1) written_ = true;
}

}  // namespace hcasim::exec
