#pragma once

#include <map>
#include <memory>
#include <optional>
#include <vector>

#include "host_driver/core/waiting.hpp"
#include "host_driver/os/address_space.hpp"
#include "testbench/run_params.hpp"

namespace hcasim {

/// Where an application's buffers are. In the kernel each page has a fixed frame in the upper half of memory.
/// In user space they are in an address space, which all of a workload's processes share, each at its own
/// offset.
class AppMemory {
 public:
  /// Further processes share the addresses of earlier ones.
  static constexpr std::uint32_t max_processes = 1024;

  AppMemory(Driver& driver, const ProtocolParams& params);
  ~AppMemory();

  /// Null in the kernel.
  AddressSpace* process() { return process_ ? &*process_ : nullptr; }
  /// Maps and touches a range, as a program does before its first I/O.
  void populate(VirtualAddress address, std::uint64_t length);

  /// Where a workload's address is now. It may have moved if the kernel would not hand it out again.
  VirtualAddress locate(std::uint32_t process, VirtualAddress address) const;

  /// Makes bytes `offset` to `offset + length` of an I/O's buffer present, and keeps them from being unmapped
  /// until `release`. Returns where the I/O's buffer starts; nothing if memory has run out. May sleep.
  std::optional<VirtualAddress> acquire(const Event& io, std::uint64_t offset, std::uint64_t length);
  void release(const Event& io, std::uint64_t offset, std::uint64_t length);
  /// Replaces `extents` by the memory behind those bytes.
  void find_extents(const Event& io, VirtualAddress start, std::uint64_t offset, std::uint64_t length,
                    std::vector<Extent>& extents) const;

  /// Carries out an address-space event, once no I/O uses what it changes.
  void apply(const Event& event);
  /// Unmaps an I/O's buffer and maps it afresh, unless another I/O is using it.
  void renew(const Event& io);

 private:
  struct Moves;
  struct Range {
    VirtualAddress start;
    std::uint64_t length = 0;

    bool shares_a_page(const Range& other) const {
      return start.page_start() < other.start + other.length && other.start.page_start() < start + length;
    }
    bool operator==(const Range&) const = default;
  };

  static VirtualAddress folded(std::uint32_t process, VirtualAddress address);
  static bool any_shares_a_page(const std::vector<Range>& ranges, Range range);
  void change(Range range, auto action);
  void map(AddressSpace& space, Range range, VirtualAddress at);
  void set_offset(Range range, std::uint64_t offset);
  void add_kernel_extents(VirtualAddress address, std::uint64_t length, bool contiguous,
                          std::vector<Extent>& extents) const;

  bool contiguous_;
  std::uint64_t half_;
  std::optional<AddressSpace> process_;
  std::vector<Range> in_use_;
  std::vector<Range> changing_;
  WaitQueue waiters_;
  std::unique_ptr<Moves> moves_;
  std::map<std::uint32_t, VirtualAddress> heap_ends_;
};

}  // namespace hcasim
