#include "bridges/exec/server/program_memory.hpp"

namespace hcasim::exec {
namespace {

void set_backing_of(PageRange range, const AddressSpace& space, SparseMemory& memory, PageBacking* backing) {
  for (std::uint64_t page = range.first; page < range.end; ++page) {
    if (const auto frame = space.frame_of(page)) memory.set_backing(frame->value, backing, page * page_size);
  }
}

}  // namespace

ProgramMemory::~ProgramMemory() {
  for (const PageRange range : backed_.all_in(all_user_pages))
    set_backing_of(range, space_, card_.node.memory.bytes, nullptr);
}

void ProgramMemory::back(VirtualAddress address, std::uint64_t length) {
  while (const auto hole = backed_.first_hole(PageRange::of(address, length))) {
    set_backing_of(*hole, space_, card_.node.memory.bytes, this);
    backed_.add(*hole);
  }
}

// If the program has died or unmapped the page, it reads as zero and writes to it are lost.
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
