// The calls with which a program, or an allocator other than the C library's, changes its address space.

#include <sys/mman.h>
#include <unistd.h>

#include <cstdarg>

#include "bridges/record/preload/log.hpp"

namespace hcasim::record {
namespace {

void* logged_mmap(auto function, void* wanted, size_t length, int protection, int flags, int file,
                  off64_t offset) {
  Call call(Layer::memory);
  void* address = function(wanted, length, protection, flags, file, offset);
  // A reservation has no pages, but it ends those that it replaces.
  const bool reserves = protection == PROT_NONE;
  if (address != MAP_FAILED && (!reserves || (flags & MAP_FIXED) != 0)) {
    call.log({.kind = reserves ? EntryKind::unmap : EntryKind::map, .on = {as_number(address), length}});
  }
  return address;
}

}  // namespace

HCASIM_WRAPPER void* mmap(void* wanted, size_t length, int protection, int flags, int file,
                          off_t offset) noexcept {
  return logged_mmap(HCASIM_LIBC(mmap), wanted, length, protection, flags, file, offset);
}

HCASIM_WRAPPER void* mmap64(void* wanted, size_t length, int protection, int flags, int file,
                            off64_t offset) noexcept {
  return logged_mmap(HCASIM_LIBC(mmap64), wanted, length, protection, flags, file, offset);
}

HCASIM_WRAPPER int munmap(void* address, size_t length) noexcept {
  Call call(Layer::memory);
  const int result = HCASIM_LIBC(munmap)(address, length);
  if (result == 0) call.log({.kind = EntryKind::unmap, .on = {as_number(address), length}});
  return result;
}

HCASIM_WRAPPER void* mremap(void* address, size_t length, size_t new_length, int flags, ...) noexcept {
  va_list rest;
  va_start(rest, flags);
  void* wanted = (flags & (MREMAP_FIXED | MREMAP_DONTUNMAP)) != 0 ? va_arg(rest, void*) : nullptr;
  va_end(rest);
  Call call(Layer::memory);
  void* moved = HCASIM_LIBC(mremap)(address, length, new_length, flags, wanted);
  if (moved == MAP_FAILED) return moved;
  if (length == 0) {
    call.log({.kind = EntryKind::map, .on = {as_number(moved), new_length}});
  } else {
    call.log({.kind = EntryKind::remap, .on = {as_number(address), length, as_number(moved), new_length}});
  }
  return moved;
}

HCASIM_WRAPPER int madvise(void* address, size_t length, int advice) noexcept {
  Call call(Layer::memory);
  const int result = HCASIM_LIBC(madvise)(address, length, advice);
  if (result == 0 && length != 0 &&
      (advice == MADV_DONTNEED || advice == MADV_FREE || advice == MADV_REMOVE)) {
    call.log({.kind = EntryKind::discard, .on = {as_number(address), length}});
  }
  return result;
}

HCASIM_WRAPPER int brk(void* end) noexcept {
  log_heap_end();
  const int result = HCASIM_LIBC(brk)(end);
  log_heap_end();
  return result;
}

HCASIM_WRAPPER void* sbrk(intptr_t change) noexcept {
  log_heap_end();
  void* old_end = HCASIM_LIBC(sbrk)(change);
  log_heap_end();
  return old_end;
}

}  // namespace hcasim::record
