#pragma once

#include <cstdint>
#include <limits>
#include <list>
#include <map>
#include <vector>

#include "host_driver/modes/table.hpp"
#include "host_driver/os/address_space.hpp"
#include "host_driver/verbs/region.hpp"

namespace hcasim {

/// How cached registrations are kept true when the process's pages change.
enum class Coherence : std::uint8_t {
  none,
  hooks,    ///< The library intercepts munmap, mremap and brk, but not madvise.
  notify,   ///< The kernel reports every change.
  remap,    ///< New pages under a registration are pinned into it.
  reserve,  ///< The kernel keeps the addresses and frames of a registration out of use.
};

struct CacheCosts {
  Time lookup;
  Time hook;
  Time notice;
};

CacheCosts read_cache_costs(ParamReader& p);

struct CachePolicy {
  std::uint32_t max_regions = std::numeric_limits<std::uint32_t>::max();
  std::uint64_t max_bytes = std::numeric_limits<std::uint64_t>::max();
  bool merge = true;
  Coherence coherence = Coherence::remap;
  /// Register each mapping as it appears, and drop a region when the last of its pages is unmapped.
  bool whole_mappings = false;
  Access rights = Access::local_write;
};

/// Registrations of a process's memory that outlive their requests. Each is made for a range of bytes, and
/// covers that range's whole pages. Among those that can be found the bytes never overlap, but neighbours may
/// both hold the page in which they meet.
class RegistrationCache : public Mode, private MappingObserver {
 public:
  RegistrationCache(const ModeSetup& setup, const CachePolicy& policy);
  RegistrationCache(const RegistrationCache&) = delete;
  RegistrationCache& operator=(const RegistrationCache&) = delete;
  ~RegistrationCache() override;

  std::uint64_t reach(const Buffer& buffer, std::uint32_t max_chunks) const override;
  bool expose(Exposure& exposure) override;
  void withdraw(Exposure& exposure, Outcome outcome) override;

 private:
  struct ByteRange {
    VirtualAddress begin;
    VirtualAddress end;

    static ByteRange of(PageRange pages) { return {pages.address(), pages.address() + pages.bytes()}; }
    PageRange pages() const { return PageRange::of(begin, end - begin); }
    ByteRange hull(ByteRange other) const { return {std::min(begin, other.begin), std::max(end, other.end)}; }
    bool operator==(const ByteRange&) const = default;
  };
  struct Entry {
    ByteRange bytes;
    PageRange pages;
    MemoryRegion region;
    std::uint32_t users = 0;
    /// Once false, it goes when its last user does.
    bool findable = true;
  };
  using Entries = std::list<Entry>;
  using Handle = Entries::iterator;
  using Index = std::map<VirtualAddress, Handle>;

  // Lookup and replacement: registration_cache.cpp.
  Index::const_iterator first_overlap(ByteRange range) const;
  std::vector<Handle> overlapping(ByteRange range) const;
  bool find_cover(PageRange wanted, std::vector<Handle>& cover) const;
  ByteRange widened(ByteRange wanted) const;
  bool fits(PageRange range) const;
  Result<Handle> register_miss(ByteRange wanted);
  Result<Handle> add(ByteRange range);
  bool over_limits(std::uint32_t more_regions, std::uint64_t more_bytes) const;
  bool evict_one();
  void retire(Handle entry);
  void destroy(Handle entry);

  // Coherence: cache_coherence.cpp.
  void on_change(MappingChange change, PageRange range) override;
  std::optional<PageRange> reserved_in(PageRange range) const override;
  void apply(MappingChange change, PageRange range, Handle entry);
  bool holds_current_frames(const Entry& entry, PageRange range) const;
  bool repin(Entry& entry, PageRange range);
  void register_uncovered(PageRange range);
  void count_reserved(PageRange range);

  Driver& driver_;
  ProtectionDomain& pd_;
  AddressSpace& process_;
  CachePolicy policy_;
  CacheCosts costs_;
  std::vector<Endpoint*> endpoints_;
  std::uint64_t max_pages_;
  std::uint32_t max_chunks_;
  /// Held for lookups, misses and changes, but not for releases, which a miss may be waiting for.
  Semaphore lock_;
  WaitQueue released_;
  Entries entries_;  ///< The least recently used first.
  Index by_first_byte_;
  Mappings reserved_holes_;  ///< The unmapped pages that `reserve` keeps out of use.
  std::uint64_t findable_bytes_ = 0;
  std::uint32_t requests_ = 0;
  std::vector<std::vector<Handle>> held_;
};

}  // namespace hcasim
