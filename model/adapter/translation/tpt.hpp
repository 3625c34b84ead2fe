#pragma once

#include <array>
#include <optional>
#include <vector>

#include "base/probe.hpp"
#include "model/adapter/translation/table_store.hpp"
#include "model/cache/tag_cache.hpp"

namespace hcasim {

enum class Need : std::uint8_t { local_read, local_write, remote_read, remote_write, remote_atomic };

enum class Fault : std::uint8_t {
  none,
  protection,   ///< The key, PD, right or range is wrong, or a page is absent for good.
  absent_page,  ///< An on-demand region: the host can supply the page.
};

struct TptAccess {
  Key key;
  Pd pd{};
  Need need = Need::local_read;
  VirtualAddress address;
  std::uint32_t length = 0;
  /// The bounds check covers this much, which is the rest of the message that `length` is a part of.
  std::uint32_t reach = 0;
};

/// How an access is cut into packets. Hardware looks up each packet's key and pages anew, so the lookups that
/// are counted do not depend on how many packets one simulation step holds.
struct Packetization {
  unsigned mtu_shift = 0;
  std::uint32_t offset = 0;  ///< Of the access in its message.
  /// The access is being checked again after a flush, and its packets have been counted already.
  bool repeated = false;

  /// How many packets the access's first bytes belong to.
  std::uint64_t packets_in(std::uint64_t length) const {
    return ((offset + length - 1) >> mtu_shift) - (offset >> mtu_shift) + 1;
  }
  /// Whether a packet starts that far into the access.
  bool starts_at(std::uint64_t place) const {
    return ((offset + place) >> mtu_shift << mtu_shift) == offset + place;
  }
};

struct Translation {
  Fault fault = Fault::none;
  Time first_page;  ///< When DMA could start.
  Time done;        ///< Later than that by the misses on later pages, for which DMA stands still.
  /// When the hits for its later packets are over. They overlap DMA, so they matter only if they outlast it.
  Time last_lookup;
  VirtualAddress absent_address;  ///< Of an absent page.
};

/// Translation and protection: checks a key and finds its pages, through the MPT and MTT caches. The caches
/// hold copies, so a table write changes nothing here until the line is evicted, cleaned or wiped.
class Tpt {
 public:
  Tpt(const AdapterParams& params, TableStore& tables, Probe& probe);

  /// Appends the ranges that an access to payload reaches. With no `length` it only checks.
  Translation translate(const TptAccess& access, Packetization packets, Time start,
                        std::vector<Extent>& ranges);
  /// The same for an entry of a ring, which lies within one page. It starts at `time`, and moves that on.
  [[gnu::always_inline]] std::optional<BusAddress> translate_ring_entry(const TptAccess& access, Time& time) {
    const RingPage& known = ring_pages_[place_of(access)];
    if (!known.serves(access) || !mpt_tags_.lasts(known.region) || !mtt_tags_.lasts(known.mtt_line))
      return look_up_ring_entry(access, time);
    mpt_tags_.use(known.region.line);
    mtt_tags_.use(known.mtt_line.line);
    count_mpt_lookups(1);
    count_mtt_lookups(1);
    time = occupy(hit_time(), time);
    return known.page + access.address.page_offset();
  }
  /// What a packet waits before its DMA if all goes well: an MPT hit for its key, and an MTT hit for its
  /// page.
  Time hit_time() const { return params_.lookup * 2; }

  MptIndex index_of(Key key) const { return index_of(hardware_form(key, chip_)); }
  void clean(MptIndex index);
  void wipe();

  std::uint64_t cached_lines() const { return mpt_tags_.valid_lines() + mtt_tags_.valid_lines(); }
  Time busy() const { return unit_.busy(sim_now()); }

 private:
  /// What a lookup found, or null, and when.
  template <typename Entry>
  struct Found {
    const Entry* entry = nullptr;
    Time at;
  };

  /// What the last lookup in a page of a ring found. While both its cache lines stay, the next has the same
  /// outcome, so the simulator need not search for them. The adapter has nothing of the kind.
  struct RingPage {
    Key key;
    Pd pd{};
    Need need = Need::local_read;
    VirtualAddress begin;  ///< Of the part of the page that is in the region.
    VirtualAddress end;
    BusAddress page;
    TagCache::Stay region;
    TagCache::Stay mtt_line;

    bool serves(const TptAccess& access) const {
      return access.key == key && access.pd == pd && access.need == need && access.address >= begin &&
             access.address < end && access.reach <= end - access.address;
    }
  };
  static constexpr unsigned log_ring_pages = 5;

  static std::size_t place_of(const TptAccess& access) {
    constexpr std::uint32_t golden_ratio = 0x9E3779B9;
    const auto page = static_cast<std::uint32_t>(access.address.page_number());
    return (access.key.value + page * golden_ratio) * golden_ratio >> (32 - log_ring_pages);
  }
  std::optional<BusAddress> look_up_ring_entry(TptAccess access, Time& time);

  MptIndex index_of(HardwareKey key) const { return key.index(1U << tables_.layout.log_mpts); }
  void count_mpt_lookups(std::uint64_t lookups) {
    probe_.count(Counter::mpt_hits, mpt_tags_.statistics().count_lookups(lookups));
  }
  void count_mtt_lookups(std::uint64_t lookups) {
    probe_.count(Counter::mtt_hits, mtt_tags_.statistics().count_lookups(lookups));
  }
  Found<Mpt> find_mpt(HardwareKey key, Traffic traffic, Time time);
  Found<Mpt> fetch_mpt(CacheTag tag, Traffic traffic, Time begin);
  /// The place in the whole MTT of the entry for an address.
  std::uint64_t mtt_number(const Mpt& region, VirtualAddress address) const;
  /// The start of the cached line that holds the entry of that number.
  Found<MttEntry> find_mtt_line(const Mpt& region, std::uint64_t number, Traffic traffic, Time time);
  /// Into `line`, if the tag has one already.
  Found<MttEntry> fetch_mtt_line(CacheTag tag, std::uint32_t needed, TagCache::Line line, Traffic traffic,
                                 Time begin);
  Translation translate_pages(const Mpt& entry, const TptAccess& access, Packetization packets, Time time,
                              std::vector<Extent>& ranges);
  Translation page_missing(const Mpt& entry, VirtualAddress address, Time time);
  /// Returns when the unit has spent that long on work that is ready then.
  Time occupy(Time duration, Time ready) { return unit_.slip_in(sim_now(), ready, duration) + duration; }
  /// The same for lookups that are spread over a burst, between which others slip in.
  Time occupy_alongside(std::uint64_t lookups, Time ready);
  void report_occupancy();

  const TptParams& params_;
  ChipTraits chip_;
  TableStore& tables_;
  Probe& probe_;
  TrackId track_;
  Channel unit_;
  TagCache mpt_tags_;
  TagCache mtt_tags_;
  unsigned line_shift_;
  std::vector<Mpt> mpt_lines_;
  std::vector<MttEntry> mtt_lines_;
  std::array<RingPage, 1U << log_ring_pages> ring_pages_{};
};

}  // namespace hcasim
