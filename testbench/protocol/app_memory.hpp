#pragma once

#include <map>
#include <memory>
#include <optional>
#include <vector>

#include "host_driver/core/waiting.hpp"
#include "host_driver/modes/mode.hpp"
#include "host_driver/os/address_space.hpp"
#include "testbench/protocol/moved_ranges.hpp"
#include "testbench/protocol/run_params.hpp"

namespace hcasim {

/// Where an application's buffers are. In the kernel each page has a fixed frame among
/// MemoryMap::kernel_buffers. In user space they are in an address space, which all of a workload's processes
/// share, each at its own offset.
class AppMemory {
 public:
  /// Further processes share the addresses of earlier ones.
  static constexpr std::uint32_t max_processes = 1024;

  AppMemory(Driver& driver, const ProtocolParams& params);

  /// Null in the kernel.
  AddressSpace* process() { return process_ ? &*process_ : nullptr; }
  /// Maps and touches a range, as a program does before its first I/O.
  void populate(std::uint32_t process, VirtualAddress address, std::uint64_t length);

  /// Where a workload's address is now. It may have moved if the kernel would not hand it out again.
  VirtualAddress locate(std::uint32_t process, VirtualAddress address) const;

  /// Makes bytes `offset` to `offset + length` of an I/O's buffer present, and keeps them from being unmapped
  /// until `release`. False if memory has run out. May sleep. The I/O pays for the page faults only if it
  /// receives, and then when its mode pins, copies to or faults on the pages; see FaultAccount.
  bool acquire(const Event& io, std::uint64_t offset, std::uint64_t length);
  void release(const Event& io, std::uint64_t offset, std::uint64_t length);
  /// As many of those bytes as lie in a row, which is all of them unless a part has moved. `extents` becomes
  /// the memory behind them. `direction` is this node's: the program has written a buffer that it sends.
  Buffer describe(const Event& io, std::uint64_t offset, std::uint64_t length, Direction direction,
                  std::vector<Extent>& extents);
  /// Where the workload thinks that an I/O's buffer is, with its processes kept apart.
  VirtualAddress named_start(const Event& io) const;

  /// The process and address that `named_start` made one number of, in user space.
  static std::pair<std::uint32_t, VirtualAddress> unfolded(VirtualAddress named);

  /// Carries out an address-space event, once no I/O uses what it changes.
  void apply(const Event& event);
  /// Unmaps an I/O's buffer and maps it afresh, unless another I/O is using it.
  void renew(const Event& io);

 private:
  using Range = VirtualRange;

  static VirtualAddress folded(std::uint32_t process, VirtualAddress address);
  /// Cut short at the end of its process's addresses.
  static Range folded(std::uint32_t process, VirtualAddress address, std::uint64_t length);
  static bool any_shares_a_page(const std::vector<Range>& ranges, Range range);
  void change(std::initializer_list<Range> ranges, auto action);
  void account_for_first_touch(const Event& io, Direction direction);
  void map(Range range);
  void unmap(Range range);
  void unmap_if_there(Range range);
  void remap(Range range, Range target);
  void add_kernel_extents(VirtualAddress address, std::uint64_t length, bool contiguous,
                          std::vector<Extent>& extents) const;

  bool contiguous_;
  std::uint32_t inline_limit_;
  Extent kernel_buffers_;
  std::optional<AddressSpace> process_;
  std::vector<Range> in_use_;
  std::vector<Range> changing_;
  WaitQueue waiters_;
  MovedRanges moves_;
  std::map<std::uint32_t, VirtualAddress> heap_ends_;
};

}  // namespace hcasim
