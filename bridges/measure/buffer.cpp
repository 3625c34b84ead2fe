#include "bridges/measure/buffer.hpp"

#include <sys/mman.h>

#include <cstring>

#include "bridges/measure/trouble.hpp"

namespace hcasim::measure {

Buffer::Buffer(std::uint64_t size, Pages pages) : size_(size), mapped_(size) {
  int flags = MAP_PRIVATE | MAP_ANONYMOUS;
  const std::uint64_t huge_pages = (size + huge_page_size - 1) / huge_page_size;
  if (pages == Pages::huge) {
    constexpr int log_huge_page_size = 21;
    flags |= MAP_HUGETLB | log_huge_page_size << MAP_HUGE_SHIFT;
    mapped_ = huge_pages * huge_page_size;
  }
  void* start = ::mmap(nullptr, mapped_, PROT_READ | PROT_WRITE, flags, -1, 0);
  if (start == MAP_FAILED && pages == Pages::huge)
    throw Lacking("too few huge pages are free; reserve " + std::to_string(huge_pages) +
                  " with sysctl vm.nr_hugepages");
  if (start == MAP_FAILED) throw Lacking("the host has no " + size_text(size) + " of memory to spare");
  // Else Linux may choose huge pages by itself.
  if (pages == Pages::small) ::madvise(start, mapped_, MADV_NOHUGEPAGE);
  bytes_ = static_cast<std::uint8_t*>(std::memset(start, 0, mapped_));
}

Buffer::~Buffer() { ::munmap(bytes_, mapped_); }

Owned<ibv_mr> Buffer::register_in(const Device& device, int further_rights) const {
  const int rights =
      IBV_ACCESS_LOCAL_WRITE | IBV_ACCESS_REMOTE_READ | IBV_ACCESS_REMOTE_WRITE | further_rights;
  return own(ibv_reg_mr(device.pd(), bytes_, size_, rights), "ibv_reg_mr");
}

}  // namespace hcasim::measure
