// Meets the fault that bridges/vm/guest/qemu_flags.c describes, and dies of SIGTRAP where it is not mended.

#include <sys/mman.h>

#include <array>
#include <cstdint>

int main() {
  constexpr std::uint64_t trap_flag = 0x100;
  alignas(16) std::array<std::uint64_t, 2> pair{};
  void* const untouched_page = ::mmap(nullptr, 1, PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
  // Nothing after the exchange writes the flags. They meet a page fault in the first round. In the second
  // they meet the stops and timer interrupts of 50 ms.
  for (int round = 0; round < 2; ++round) {
    __asm__ volatile(
        "pushf; popf; cmp %[operand], %%rax; cmpxchg16b %[pair];"
        "movb $0, (%[page]);"
        "mov $50000000, %%ecx; 1: loop 1b"
        : [pair] "+m"(pair)
        : [operand] "r"(trap_flag), [page] "r"(untouched_page)
        : "rax", "rcx", "rdx", "cc", "memory");
  }
}
