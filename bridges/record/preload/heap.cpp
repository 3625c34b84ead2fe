// The GNU C library's allocator makes its system calls internally, where no wrapper sees them. What it took
// from the kernel and gave back is read from the header of each block instead.

#include <dlfcn.h>
#include <gnu/libc-version.h>
#include <malloc.h>
#include <sys/uio.h>
#include <unistd.h>

#include <cerrno>
#include <cstdlib>
#include <cstring>

#include "bridges/record/preload/log.hpp"

namespace hcasim::record {
namespace {

/// The two words in front of a block.
struct BlockHeader {
  std::size_t lead = 0;  ///< In a mapping of its own: the bytes of the mapping before the header.
  std::size_t size_and_flags = 0;

  bool has_own_mapping() const { return (size_and_flags & 2) != 0; }
  bool is_in_thread_heap() const { return (size_and_flags & 4) != 0; }
  std::size_t size() const { return size_and_flags & ~std::size_t{7}; }
};

/// The start of a heap of a thread's arena, which is aligned to its largest size.
struct ThreadHeap {
  const void* arena = nullptr;
  const ThreadHeap* previous = nullptr;  ///< Null in an arena's first heap, which is never unmapped.
  std::size_t size = 0;
};
constexpr std::uint64_t thread_heap_span = 64 << 20;
constexpr std::size_t smallest_watched_block = 4096;

enum class Allocator : std::uint8_t { unknown, other, glibc, glibc_with_huge_pages };

Allocator identify_allocator() {
  Dl_info allocator{};
  Dl_info libc{};
  dladdr(reinterpret_cast<void*>(HCASIM_LIBC(malloc)), &allocator);
  dladdr(reinterpret_cast<void*>(HCASIM_LIBC(gnu_get_libc_version)), &libc);
  if (allocator.dli_fbase != libc.dli_fbase) return Allocator::other;
  // Huge pages change the alignment of thread heaps.
  const char* tunables = std::getenv("GLIBC_TUNABLES");
  const bool huge = tunables != nullptr && std::strstr(tunables, "hugetlb") != nullptr;
  return huge ? Allocator::glibc_with_huge_pages : Allocator::glibc;
}

/// Looking a symbol up may free an older error message, so `free` is looked up with the first allocation.
auto next_free() { return HCASIM_LIBC(free); }

Allocator allocator() {
  static constinit std::atomic<Allocator> known = Allocator::unknown;
  if (known.load(std::memory_order_relaxed) == Allocator::unknown) [[unlikely]] {
    next_free();
    known = identify_allocator();
  }
  return known.load(std::memory_order_relaxed);
}

/// Empty for other allocators, whose system calls are seen as they make them.
BlockHeader header_of(const void* block) {
  if (allocator() == Allocator::other || block == nullptr) return {};
  return *std::bit_cast<const BlockHeader*>(as_number(block) - sizeof(BlockHeader));
}

Operands mapping_of(std::uint64_t block, BlockHeader header) {
  return {block - sizeof(BlockHeader) - header.lead, header.lead + header.size()};
}

void* allocated(void* block) {
  if (const BlockHeader header = header_of(block); header.has_own_mapping()) {
    log_now({.kind = EntryKind::map, .on = mapping_of(as_number(block), header)});
  }
  log_heap_end();
  return block;
}

/// Logs what the heap of a block loses while this object lives.
class HeapWatch {
 public:
  HeapWatch(std::uint64_t block, BlockHeader header) {
    if (!header.is_in_thread_heap() || allocator() != Allocator::glibc) return;
    const auto* heap = std::bit_cast<const ThreadHeap*>(block & ~(thread_heap_span - 1));
    before_ = *heap;
    // A later heap may be gone afterwards, and to find that out takes a system call.
    if (before_.previous == nullptr || header.size() >= smallest_watched_block) heap_ = heap;
  }
  HeapWatch(const HeapWatch&) = delete;
  HeapWatch& operator=(const HeapWatch&) = delete;

  ~HeapWatch() {
    log_heap_end();
    if (heap_ == nullptr) return;
    const std::size_t size = before_.previous == nullptr ? heap_->size : size_if_mapped();
    if (size >= before_.size) return;
    log_now({.kind = size == 0 ? EntryKind::unmap : EntryKind::discard,
             .on = {as_number(heap_) + size, before_.size - size}});
  }

 private:
  std::size_t size_if_mapped() const {
    const int saved_errno = errno;
    ThreadHeap now = before_;
    const iovec to{&now, sizeof now};
    const iovec from{const_cast<ThreadHeap*>(heap_), sizeof now};
    const bool gone = process_vm_readv(getpid(), &to, 1, &from, 1, 0) < 0 && errno == EFAULT;
    errno = saved_errno;
    return gone || now.arena != before_.arena ? 0 : now.size;
  }

  const ThreadHeap* heap_ = nullptr;
  ThreadHeap before_;
};

void* reallocate_mapping(void* block, BlockHeader header, std::size_t size) {
  const Operands old = mapping_of(as_number(block), header);
  Call call(Layer::memory);
  void* moved = HCASIM_LIBC(realloc)(block, size);
  if (moved == nullptr && size != 0) return nullptr;
  const BlockHeader new_header = header_of(moved);
  if (!new_header.has_own_mapping()) {
    call.log({.kind = EntryKind::unmap, .on = old});
  } else if (const Operands now = mapping_of(as_number(moved), new_header);
             now.address != old.address || now.size != old.size) {
    call.log({.kind = EntryKind::remap, .on = {old.address, old.size, now.address, now.size}});
  }
  return moved;
}

}  // namespace

HCASIM_WRAPPER void* malloc(size_t size) noexcept { return allocated(HCASIM_LIBC(malloc)(size)); }
HCASIM_WRAPPER void* valloc(size_t size) noexcept { return allocated(HCASIM_LIBC(valloc)(size)); }

HCASIM_WRAPPER void* calloc(size_t count, size_t size) noexcept {
  return allocated(HCASIM_LIBC(calloc)(count, size));
}

HCASIM_WRAPPER void* memalign(size_t alignment, size_t size) noexcept {
  return allocated(HCASIM_LIBC(memalign)(alignment, size));
}

HCASIM_WRAPPER void* aligned_alloc(size_t alignment, size_t size) noexcept {
  return allocated(HCASIM_LIBC(aligned_alloc)(alignment, size));
}

HCASIM_WRAPPER int posix_memalign(void** block, size_t alignment, size_t size) noexcept {
  const int error = HCASIM_LIBC(posix_memalign)(block, alignment, size);
  if (error == 0) allocated(*block);
  return error;
}

HCASIM_WRAPPER void* realloc(void* block, size_t size) noexcept {
  const BlockHeader header = header_of(block);
  if (header.has_own_mapping()) return reallocate_mapping(block, header, size);
  const HeapWatch watch(as_number(block), header);
  return allocated(HCASIM_LIBC(realloc)(block, size));
}

HCASIM_WRAPPER void free(void* block) noexcept {
  if (block == nullptr) return;
  const BlockHeader header = header_of(block);
  if (header.has_own_mapping()) {
    const Operands mapping = mapping_of(as_number(block), header);
    Call call(Layer::memory);
    next_free()(block);
    call.log({.kind = EntryKind::unmap, .on = mapping});
  } else {
    const HeapWatch watch(as_number(block), header);
    next_free()(block);
  }
}

HCASIM_WRAPPER int malloc_trim(size_t keep) noexcept {
  Call call(Layer::memory);
  const int released = HCASIM_LIBC(malloc_trim)(keep);
  if (released != 0) call.log({.kind = EntryKind::counted, .on = pack_name("malloc_trim")});
  return released;
}

}  // namespace hcasim::record
