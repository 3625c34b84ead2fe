#include "model/adapter/tpt.hpp"

#include <bit>

#include "firmware_cmds/key_operations.hpp"

namespace hcasim {
namespace {

bool grants(const Mpt& entry, Need need) {
  switch (need) {  // A window is never a local key.
    case Need::local_read:
      return entry.region && entry.local_read;
    case Need::local_write:
      return entry.region && entry.local_write;
    case Need::remote_read:
      return entry.remote_read;
    case Need::remote_write:
      break;
  }
  return entry.remote_write;
}

}  // namespace

Tpt::Tpt(const AdapterParams& params, TableStore& tables, Probe& probe)
    : params_(params.tpt),
      chip_(params.card.chip),
      tables_(tables),
      probe_(probe),
      track_(probe.track("TPT")),
      mpt_tags_(params.tpt.mpt_cache, Random(params.seed, "MPT cache")),
      mtt_tags_(params.tpt.mtt_cache, Random(params.seed, "MTT cache")),
      line_shift_(static_cast<unsigned>(std::countr_zero(mtt_tags_.line_entries()))) {}

inline const Mpt* Tpt::find_mpt(HardwareKey key, Time& time) {
  const MptIndex index = key.index(tables_.mpt_entries());
  const TptCache::Tag tag{key, index, raw(index)};
  occupy(params_.lookup, time);
  if (const TptCache::Line line = mpt_tags_.find(tag); line != TptCache::no_line) {
    probe_.count(Counter::mpt_hits);
    return &mpt_lines_[line];
  }
  return fetch_mpt(tag, time);
}

const Mpt* Tpt::fetch_mpt(const TptCache::Tag& tag, Time& time) {
  probe_.count(Counter::mpt_misses);
  const Time begin = time;
  occupy(params_.mpt_cache.miss, time);
  tables_.clock = time;
  const std::optional<Mpt> entry = tables_.read_mpt(tag.index);
  time = tables_.clock;
  probe_.span(track_, "MPT miss", begin, time);
  if (!entry || !is_valid(*entry) || entry->key != tag.key || entry->page_code > max_page_code)
    return nullptr;

  const TptCache::Line line = mpt_tags_.fill(tag);
  if (line >= mpt_lines_.size()) mpt_lines_.resize(line + 1);
  report_occupancy();
  return &(mpt_lines_[line] = *entry);
}

inline const MttEntry* Tpt::find_mtt_line(const TptCache::Tag& tag, std::uint32_t needed, Time& time) {
  const std::size_t entries = mtt_tags_.line_entries();
  const TptCache::Line line = mtt_tags_.find(tag);
  if (line != TptCache::no_line && mtt_lines_[line * entries + needed].present()) {
    probe_.count(Counter::mtt_hits);
    return &mtt_lines_[line * entries];
  }
  return fetch_mtt_line(tag, needed, line, time);
}

const MttEntry* Tpt::fetch_mtt_line(const TptCache::Tag& tag, std::uint32_t needed, TptCache::Line line,
                                    Time& time) {
  const std::size_t entries = mtt_tags_.line_entries();
  probe_.count(Counter::mtt_misses);
  const Time begin = time;
  occupy(params_.mtt_cache.miss, time);
  std::array<std::byte, 64 * mtt_entry_size> buffer;
  const Bytes bytes = Bytes(buffer).first(entries * mtt_entry_size);
  tables_.clock = time;
  const bool fetched = tables_.read({tag.address * bytes.size()}, bytes);
  time = tables_.clock;
  probe_.span(track_, "MTT miss", begin, time);
  if (!fetched || !MttEntry{load_be64(bytes, needed * mtt_entry_size)}.present()) return nullptr;

  if (line == TptCache::no_line) line = mtt_tags_.fill(tag);
  if (line * entries >= mtt_lines_.size()) mtt_lines_.resize((line + 1) * entries);
  for (std::size_t i = 0; i < entries; ++i)
    mtt_lines_[line * entries + i] = {load_be64(bytes, i * mtt_entry_size)};
  report_occupancy();
  return &mtt_lines_[line * entries];
}

Translation Tpt::translate(const TptAccess& access, Time start, std::vector<Extent>& ranges) {
  const Mpt* entry = find_mpt(hardware_form(access.key, chip_), start);
  if (entry == nullptr || entry->pd != access.pd || !grants(*entry, access.need) ||
      !entry->covers(access.address, access.reach)) {
    probe_.count(Counter::protection_faults);
    return {Fault::protection, start, start};
  }
  if (access.length == 0) return {Fault::none, start, start};
  if (!entry->physical) return translate_pages(*entry, access, start, ranges);
  ranges.push_back({{access.address.value}, access.length});
  return {Fault::none, start, start};
}

Translation Tpt::translate_pages(const Mpt& entry, const TptAccess& access, Time start,
                                 std::vector<Extent>& ranges) {
  const unsigned shift = entry.shift();
  const std::uint64_t page_bytes = std::uint64_t{1} << shift;
  std::uint64_t number = tables_.mtt_address(entry.mtt_address).value / mtt_entry_size +
                         (access.address.value >> shift) - (entry.start.value >> shift);
  TptCache::Tag tag{entry.key, entry.key.index(tables_.mpt_entries())};
  const MttEntry* line = nullptr;
  const std::size_t first_range = ranges.size();

  Translation result{.first_page = start, .done = start};
  std::uint32_t lookups = 0;
  for (std::uint64_t done = 0; done < access.length; ++number, ++lookups) {
    const auto slot = static_cast<std::uint32_t>(number & (mtt_tags_.line_entries() - 1));
    if (line != nullptr && slot != 0 && line[slot].present()) {
      probe_.count(Counter::mtt_hits);
    } else {
      tag.address = number >> line_shift_;
      line = find_mtt_line(tag, slot, result.done);
    }
    if (line == nullptr) {
      probe_.count(entry.on_demand ? Counter::odp_faults : Counter::protection_faults);
      return {entry.on_demand ? Fault::absent_page : Fault::protection, result.done, result.done,
              access.address + done};
    }
    if (done == 0) result.first_page = result.done + params_.lookup;

    const std::uint64_t offset = (access.address.value + done) & (page_bytes - 1);
    const Extent range{line[slot].page() + offset, std::min(page_bytes - offset, access.length - done)};
    if (ranges.size() > first_range && ranges.back().end() == range.address) {
      ranges.back().length += range.length;
    } else {
      ranges.push_back(range);
    }
    done += range.length;
  }
  occupy(params_.lookup * lookups, result.done);
  return result;
}

void Tpt::clean(MptIndex index) {
  mpt_tags_.clean(index);
  mtt_tags_.clean(index);
  report_occupancy();
}

void Tpt::wipe() {
  mpt_tags_.wipe();
  mtt_tags_.wipe();
  report_occupancy();
}

void Tpt::report_occupancy() {
  if (!probe_.recording()) return;
  probe_.set_level(Gauge::mpt_cache_lines, static_cast<std::int64_t>(mpt_tags_.valid_lines()), sim_now());
  probe_.set_level(Gauge::mtt_cache_lines, static_cast<std::int64_t>(mtt_tags_.valid_lines()), sim_now());
}

}  // namespace hcasim
