#include "model/adapter/translation/tpt.hpp"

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

inline Tpt::Found<Mpt> Tpt::find_mpt(HardwareKey key, Time time) {
  const MptIndex index = key.index(tables_.mpt_entries());
  const TptCache::Tag tag{key, index, raw(index)};
  time = occupy(params_.lookup, time);
  const TptCache::Line line = mpt_tags_.find(tag);
  if (line == TptCache::no_line) return fetch_mpt(tag, time);
  probe_.count(Counter::mpt_hits);
  return {&mpt_lines_[line], time};
}

[[gnu::noinline]] Tpt::Found<Mpt> Tpt::fetch_mpt(TptCache::Tag tag, Time begin) {
  probe_.count(Counter::mpt_misses);
  tables_.clock = occupy(params_.mpt_cache.miss, begin);
  const std::optional<Mpt> entry = tables_.read_mpt(tag.index);
  const Time time = tables_.clock;
  probe_.span(track_, "MPT miss", begin, time);
  if (!entry || !is_valid(*entry) || entry->key != tag.key || entry->page_code > max_page_code)
    return {nullptr, time};

  const TptCache::Line line = mpt_tags_.fill(tag);
  if (line >= mpt_lines_.size()) mpt_lines_.resize(line + 1);
  report_occupancy();
  return {&(mpt_lines_[line] = *entry), time};
}

inline Tpt::Found<MttEntry> Tpt::find_mtt_line(TptCache::Tag tag, std::uint32_t needed, Time time) {
  const std::size_t entries = mtt_tags_.line_entries();
  const TptCache::Line line = mtt_tags_.find(tag);
  if (line != TptCache::no_line && mtt_lines_[line * entries + needed].present()) {
    probe_.count(Counter::mtt_hits);
    return {&mtt_lines_[line * entries], time};
  }
  return fetch_mtt_line(tag, needed, line, time);
}

[[gnu::noinline]] Tpt::Found<MttEntry> Tpt::fetch_mtt_line(TptCache::Tag tag, std::uint32_t needed,
                                                           TptCache::Line line, Time begin) {
  const std::size_t entries = mtt_tags_.line_entries();
  probe_.count(Counter::mtt_misses);
  std::array<std::byte, 64 * mtt_entry_size> buffer;
  const Bytes bytes = Bytes(buffer).first(entries * mtt_entry_size);
  tables_.clock = occupy(params_.mtt_cache.miss, begin);
  const bool fetched = tables_.read({tag.address * bytes.size()}, bytes);
  const Time time = tables_.clock;
  probe_.span(track_, "MTT miss", begin, time);
  if (!fetched || !MttEntry{load_be64(bytes, needed * mtt_entry_size)}.present()) return {nullptr, time};

  if (line == TptCache::no_line) line = mtt_tags_.fill(tag);
  if (line * entries >= mtt_lines_.size()) mtt_lines_.resize((line + 1) * entries);
  for (std::size_t i = 0; i < entries; ++i)
    mtt_lines_[line * entries + i] = {load_be64(bytes, i * mtt_entry_size)};
  report_occupancy();
  return {&mtt_lines_[line * entries], time};
}

[[gnu::always_inline]] inline Translation Tpt::translate_pages(const Mpt& entry, const TptAccess& access,
                                                               Time time, std::vector<Extent>& ranges) {
  const unsigned shift = entry.shift();
  const std::uint64_t page_bytes = std::uint64_t{1} << shift;
  const std::uint32_t line_entries = mtt_tags_.line_entries();
  const std::uint64_t first = tables_.mtt_address(entry.mtt_address).value / mtt_entry_size +
                              (access.address.value >> shift) - (entry.start.value >> shift);
  const auto find_line = [&](std::uint64_t number, Time ready) {
    return find_mtt_line({entry.key, entry.key.index(tables_.mpt_entries()), number >> line_shift_},
                         number & (line_entries - 1), ready);
  };

  Found<MttEntry> line = find_line(first, time);
  if (line.entry == nullptr) return page_missing(entry, access.address, line.at);
  const Time first_page = line.at + params_.lookup;
  const std::uint64_t offset = access.address.value & (page_bytes - 1);
  std::uint64_t done = std::min<std::uint64_t>(page_bytes - offset, access.length);
  ranges.push_back({line.entry[first & (line_entries - 1)].page() + offset, done});

  std::uint64_t number = first + 1;
  for (; done < access.length; ++number, done += page_bytes) {
    const std::uint64_t slot = number & (line_entries - 1);
    if (slot != 0 && line.entry[slot].present()) {
      probe_.count(Counter::mtt_hits);
    } else if (line = find_line(number, line.at); line.entry == nullptr) {
      return page_missing(entry, access.address + done, line.at);
    }
    append_extent(ranges, {line.entry[slot].page(), std::min(page_bytes, access.length - done)});
  }
  return {Fault::none, first_page, occupy(params_.lookup * (number - first), line.at)};
}

[[gnu::cold]] Translation Tpt::page_missing(const Mpt& entry, VirtualAddress address, Time time) {
  probe_.count(entry.on_demand ? Counter::odp_faults : Counter::protection_faults);
  return {entry.on_demand ? Fault::absent_page : Fault::protection, time, time, address};
}

Translation Tpt::translate(const TptAccess& access, Time start, std::vector<Extent>& ranges) {
  const auto [entry, time] = find_mpt(hardware_form(access.key, chip_), start);
  if (entry == nullptr || entry->pd != access.pd || !grants(*entry, access.need) ||
      !entry->covers(access.address, access.reach)) [[unlikely]] {
    probe_.count(Counter::protection_faults);
    return {Fault::protection, time, time};
  }
  if (access.length == 0) return {Fault::none, time, time};
  if (!entry->physical) return translate_pages(*entry, access, time, ranges);
  ranges.push_back({{access.address.value}, access.length});
  return {Fault::none, time, time};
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
