#pragma once

#include <boost/container/vector.hpp>
#include <cstdint>

#include "base/random.hpp"
#include "model/cache/cache_statistics.hpp"
#include "model/resource.hpp"

namespace hcasim {

/// The tags of a set-associative cache; its user keeps each line's content under the line's number. Cleaning
/// and wiping move a mark, and a line that was filled before the mark is invalid.
class TagCache {
 public:
  using Line = std::uint32_t;
  static constexpr Line no_line = ~Line{0};

  /// One stay of a tag in a line.
  struct Stay {
    Line line = no_line;
    std::uint64_t filled = 0;
  };

  TagCache(const CacheParams& params, Random random, CacheCounts& counts);

  /// Table entries in a line: as configured, or fewer in a cache too small for that.
  std::uint32_t line_entries() const { return line_entries_; }
  std::uint64_t valid_lines() const { return valid_lines_; }
  /// Its user says how long each miss took, and how many lookups hardware would have made.
  CacheStatistics& statistics() { return statistics_; }

  [[gnu::always_inline]] Line find(const CacheTag& tag) {
    if (tag.owner >= owners_.size()) return no_line;
    // Most lookups are for the line that the same owner used last.
    Owner& owner = owners_[tag.owner];
    if (!holds(owner.last_used, tag, owner)) {
      const Line line = search_set(tag);
      if (line == no_line) return no_line;
      owner.last_used = line;
    }
    const Line line = owner.last_used;
    use(line);
    return line;
  }
  /// For a user who remembers where a tag is: while its stay lasts, `use` does what `find` would.
  Stay stay_in(Line line) const { return {line, tags_[line].filled}; }
  bool lasts(const Stay& stay) const {
    return tags_[stay.line].filled == stay.filled && is_valid(tags_[stay.line]);
  }
  [[gnu::always_inline]] void use(Line line) {
    Entry& entry = tags_[line];
    entry.used = ++clock_;
    statistics_.note_use(entry.place, entry.tag.owner);
  }
  /// Takes a line for a tag that `find` missed.
  Line fill(const CacheTag& tag);
  /// When a miss that is found then can be served. Only so many are at once.
  Time miss_starts(Time found) const { return miss_slots_.start_of(found); }
  /// A miss may lie a little ahead. Its slot is taken from `now`, so that it leaves no gap.
  void hold_miss_slot(Time now, Time duration) { miss_slots_.book(now, duration); }
  void clean(std::uint32_t owner);
  void wipe();

 private:
  struct Entry {
    CacheTag tag;
    std::uint64_t filled = 0;
    std::uint64_t used = 0;
    CacheStatistics::Place place;
  };
  struct Owner {
    std::uint64_t cleaned = 0;
    std::uint64_t counted = 0;  ///< `lines` is out of date if the last wipe is later than this.
    std::uint32_t lines = 0;
    Line last_used = 0;
  };

  /// Higher address bits are folded in, or regions that are aligned alike would share a few sets.
  Line first_of_set(const CacheTag& tag) const {
    const auto folded =
        static_cast<std::uint32_t>(tag.address ^ (tag.address >> set_bits_) ^ (tag.address >> 2 * set_bits_));
    return ((sets_ & (sets_ - 1)) == 0 ? folded & (sets_ - 1) : folded % sets_) * ways_;
  }
  bool is_valid(const Entry& entry) const {
    return entry.filled > wiped_ && entry.filled > owners_[entry.tag.owner].cleaned;
  }
  bool holds(Line line, const CacheTag& tag, const Owner& owner) const {
    const Entry& entry = tags_[line];
    return entry.tag.address == tag.address && entry.tag.key == tag.key && entry.filled > wiped_ &&
           entry.filled > owner.cleaned;
  }
  Line search_set(const CacheTag& tag) const;
  Line victim(Line first);
  /// With its count of lines brought up to date.
  Owner& recounted(std::uint32_t owner);

  std::uint32_t line_entries_;
  std::uint32_t ways_;
  std::uint32_t sets_;
  unsigned set_bits_;
  Replacement replacement_;
  Random random_;
  /// Both grow as they are used, so that a huge cache costs nothing up front.
  boost::container::vector<Entry> tags_;
  boost::container::vector<Owner> owners_;
  std::uint64_t clock_ = 0;
  std::uint64_t wiped_ = 0;
  std::uint64_t valid_lines_ = 0;
  CacheStatistics statistics_;
  UnitPool miss_slots_;
};

}  // namespace hcasim
