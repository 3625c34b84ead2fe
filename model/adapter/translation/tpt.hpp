#pragma once

#include <vector>

#include "base/probe.hpp"
#include "model/adapter/translation/table_store.hpp"
#include "model/adapter/translation/tpt_cache.hpp"

namespace hcasim {

enum class Need : std::uint8_t { local_read, local_write, remote_read, remote_write };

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

struct Translation {
  Fault fault = Fault::none;
  Time first_page;  ///< When DMA could start.
  Time done;
  VirtualAddress absent_address;  ///< Of an absent page.
};

/// Translation and protection: checks a key and finds its pages, through the MPT and MTT caches. The caches
/// hold copies, so a table write changes nothing here until the line is evicted, cleaned or wiped.
class Tpt {
 public:
  Tpt(const AdapterParams& params, TableStore& tables, Probe& probe);

  /// Appends the ranges that the access reaches. With no `length` it only checks.
  Translation translate(const TptAccess& access, Time start, std::vector<Extent>& ranges);

  MptIndex index_of(Key key) const { return hardware_form(key, chip_).index(tables_.mpt_entries()); }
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

  Found<Mpt> find_mpt(HardwareKey key, Time time);
  Found<Mpt> fetch_mpt(TptCache::Tag tag, Time begin);
  /// The start of the cached line that holds an entry.
  Found<MttEntry> find_mtt_line(TptCache::Tag tag, std::uint32_t needed, Time time);
  /// Into `line`, if the tag has one already.
  Found<MttEntry> fetch_mtt_line(TptCache::Tag tag, std::uint32_t needed, TptCache::Line line, Time begin);
  Translation translate_pages(const Mpt& entry, const TptAccess& access, Time time,
                              std::vector<Extent>& ranges);
  Translation page_missing(const Mpt& entry, VirtualAddress address, Time time);
  /// Returns when the unit has spent that long on work that is ready then.
  Time occupy(Time duration, Time ready) { return unit_.book_ahead(sim_now(), ready, duration) + duration; }
  void report_occupancy();

  const TptParams& params_;
  Chip chip_;
  TableStore& tables_;
  Probe& probe_;
  TrackId track_;
  SerialUnit unit_;
  TptCache mpt_tags_;
  TptCache mtt_tags_;
  unsigned line_shift_;
  std::vector<Mpt> mpt_lines_;
  std::vector<MttEntry> mtt_lines_;
};

}  // namespace hcasim
