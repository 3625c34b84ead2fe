#pragma once

#include <cstdint>
#include <memory>
#include <optional>
#include <vector>

#include "host_driver/os/fault_account.hpp"
#include "host_driver/os/mappings.hpp"
#include "host_driver/os/page_table.hpp"
#include "host_driver/os/pin.hpp"

namespace hcasim {

enum class MappingChange : std::uint8_t {
  mapped,
  unmapped,
  discarded,
  shared,  ///< A child has the frames too, so the next store to each page moves it to a new one.
};

/// A store gives the process its own copy of a page that it shares.
enum class TouchKind : std::uint8_t { load, store };

/// Hears of changes to a process's memory, on the thread that makes them.
class MappingObserver {
 public:
  virtual ~MappingObserver() = default;

  /// The page table already shows the change, but frames that it lost are not freed until this returns. It
  /// may sleep.
  virtual void on_change(MappingChange change, PageRange range) = 0;
  /// The lowest range overlapping `range` that must keep its frames: it is neither handed out again nor
  /// discarded.
  virtual std::optional<PageRange> reserved_in(PageRange /*range*/) const { return std::nullopt; }
};

/// The memory of one process. Pages get their frames on first touch. Calls that stand for system calls take
/// their time, and yield if an observer does. A range means the pages that its bytes touch.
class AddressSpace {
 public:
  /// Where the heap starts, and where `map` usually starts to look for room.
  static constexpr VirtualAddress heap_start{0x1000'0000};
  static constexpr VirtualAddress map_start{0x2AAA'AAA0'0000};

  explicit AddressSpace(Driver& driver, VirtualAddress first_map = map_start);
  AddressSpace(const AddressSpace&) = delete;
  AddressSpace& operator=(const AddressSpace&) = delete;
  ~AddressSpace();

  /// mmap. With `at` it replaces what is there, unless that is reserved: it then lands elsewhere, at the same
  /// offset in its page. Returns where.
  Result<VirtualAddress> map(std::uint64_t length, std::optional<VirtualAddress> at = {});
  /// munmap. Holes in the range do no harm.
  Errno unmap(VirtualAddress address, std::uint64_t length);
  /// mremap: to `to` if that is given, else in place if there is room, else elsewhere. The frames move along.
  Result<VirtualAddress> remap(VirtualAddress address, std::uint64_t length, std::uint64_t new_length,
                               std::optional<VirtualAddress> to = {});
  /// brk. ENOMEM if the heap would grow into something.
  Errno set_break(VirtualAddress end);
  VirtualAddress heap_end() const { return heap_end_; }
  /// madvise(MADV_DONTNEED): the range stays mapped, and reads as zero from new frames.
  Errno discard(VirtualAddress address, std::uint64_t length);
  /// Unmaps without a system call, for a process that has done so in its own time.
  void ensure_unmapped(PageRange range);
  /// Maps only the holes, with no system call: for traces that use addresses which they never mapped.
  Errno ensure_mapped(VirtualAddress address, std::uint64_t length);
  /// Returns the child, which shares the frames until either stores to them. `os.fork` says what becomes of
  /// pinned pages. ENOMEM if they cannot be copied.
  Result<std::unique_ptr<AddressSpace>> fork();

  /// Faults in the absent pages. EFAULT for a hole, ENOMEM if memory runs out. None of these five yields.
  Errno touch(VirtualAddress address, std::uint64_t length, TouchKind kind = TouchKind::store);
  /// The same, but it takes no time: `fault_account` is left to say who pays for the faults.
  Errno provide(VirtualAddress address, std::uint64_t length);
  /// These two take only the time of their faults.
  Errno read(VirtualAddress address, Bytes into);
  Errno write(VirtualAddress address, ConstBytes data);
  /// ENOMEM beyond the lock limit, which counts a page once for each pin. `replacing` pins will soon take the
  /// place of as many others, and are not held to it.
  Result<Pin> pin(VirtualAddress address, std::uint64_t length, bool replacing = false);

  /// Appends the memory behind exactly these bytes, neighbours joined and absent pages left out. It has no
  /// cost and no effect. Returns whether every page was present.
  bool frames_of(VirtualAddress address, std::uint64_t length, std::vector<Extent>& extents) const;
  std::optional<BusAddress> frame_of(std::uint64_t page) const { return table_.find(page); }
  /// Changes whenever a page gets or loses a frame.
  std::uint64_t frames_version() const { return table_.version(); }
  FaultAccount& fault_account() { return faults_; }
  const Mappings& mappings() const { return mappings_; }
  bool is_mapped(VirtualAddress address, std::uint64_t length) const {
    return is_user_range(address, length) && !mappings_.first_hole(PageRange::of(address, length));
  }

  std::uint64_t locked_bytes() const { return *locked_bytes_; }
  /// How many more pages the lock limit and the size of memory allow to be pinned.
  std::uint64_t lockable_pages() const;

  void observe(MappingObserver& observer) { observers_.push_back(&observer); }
  void forget(MappingObserver& observer) { std::erase(observers_, &observer); }

 private:
  /// Changes go one at a time, or two threads could undo each other's for ever while observers sleep.
  Turn take_turn() { return {changing_, "another change to the address space"}; }
  Turn enter_kernel();
  std::optional<PageRange> reserved_in(PageRange range) const;
  std::optional<PageRange> obstacle_in(PageRange range) const;
  /// Room for `pages`: at `wanted` unless that is reserved, and then cleared of what was there.
  std::optional<PageRange> place(std::uint64_t pages, std::optional<VirtualAddress> wanted);
  void add(PageRange range);
  void remove(PageRange range);
  void drop_frames(MappingChange change, PageRange range);
  void tell(MappingChange change, PageRange range);
  /// Returns the pages that got frames.
  std::optional<PageRange> fault(std::uint64_t page);
  Errno fault_in(VirtualAddress address, std::uint64_t length, auto on_fault);
  Errno transfer(VirtualAddress address, std::uint64_t length, TouchKind kind, auto move_piece);
  std::optional<BusAddress> copy_of(BusAddress frame);
  Errno unshare(PageRange range);

  Driver& driver_;
  const OsParams& params_;
  Mappings mappings_;
  PageTable table_;
  VirtualAddress heap_end_ = heap_start;
  std::uint64_t first_map_page_;
  std::uint64_t search_from_;
  FaultAccount faults_;
  /// Whether it has been a parent or a child.
  bool may_share_frames_ = false;

  Semaphore changing_;
  std::shared_ptr<std::uint64_t> locked_bytes_ = std::make_shared<std::uint64_t>(0);
  std::vector<MappingObserver*> observers_;
};

}  // namespace hcasim
