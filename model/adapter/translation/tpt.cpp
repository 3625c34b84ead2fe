#include "model/adapter/translation/tpt.hpp"

#include <bit>

namespace hcasim {
namespace {

inline bool grants(const Mpt& entry, Need need) {
  switch (need) {  // A window is never a local key.
    case Need::local_read:
      return entry.region && entry.local_read;
    case Need::local_write:
      return entry.region && entry.local_write;
    case Need::remote_read:
      return entry.remote_read;
    case Need::remote_atomic:
      return entry.remote_atomic;
    case Need::remote_write:
      break;
  }
  return entry.remote_write;
}

inline bool allows(const Mpt* entry, const TptAccess& access) {
  return entry != nullptr && entry->pd == access.pd && grants(*entry, access.need) &&
         entry->covers(access.address, access.reach);
}

}  // namespace

Tpt::Tpt(const AdapterParams& params, TableStore& tables, Probe& probe)
    : params_(params.tpt),
      chip_(params.card.traits),
      tables_(tables),
      probe_(probe),
      track_(probe.track("TPT")),
      mpt_tags_(params.tpt.mpt_cache, Random(params.seed, "MPT cache"), probe.cache(CacheId::mpt)),
      mtt_tags_(params.tpt.mtt_cache, Random(params.seed, "MTT cache"), probe.cache(CacheId::mtt)),
      line_shift_(static_cast<unsigned>(std::countr_zero(mtt_tags_.line_entries()))) {}

inline Time Tpt::occupy_alongside(std::uint64_t lookups, Time ready) {
  if (lookups == 0) return ready;
  const Time duration = params_.lookup * lookups;
  return std::max(ready, unit_.book_payload(sim_now(), duration)) + duration;
}

[[gnu::always_inline]] inline Tpt::Found<Mpt> Tpt::find_mpt(HardwareKey key, Traffic traffic, Time time) {
  const MptIndex index = index_of(key);
  const CacheTag tag{raw(index), raw(index), key.value};
  time = occupy(params_.lookup, time);
  const TagCache::Line line = mpt_tags_.find(tag);
  if (line == TagCache::no_line) return fetch_mpt(tag, traffic, time);
  return {&mpt_lines_[line], time};
}

[[gnu::noinline]] Tpt::Found<Mpt> Tpt::fetch_mpt(CacheTag tag, Traffic traffic, Time begin) {
  probe_.count(Counter::mpt_misses);
  const Time served = mpt_tags_.miss_starts(begin);
  TimedTables tables(tables_, occupy(params_.mpt_cache.miss, served));
  Encoded<Mpt> bytes{};
  const bool fetched = tables.read(tables.mpt_address(MptIndex{tag.owner}), bytes);
  const Time time = tables.time;
  mpt_tags_.hold_miss_slot(sim_now(), time - served);
  probe_.span(track_, "MPT miss", begin, time);
  mpt_tags_.statistics().note_miss(tag, traffic, time - begin);
  const auto entry = decode<Mpt>(bytes);
  if (!fetched || !is_valid(entry) || entry.key.value != tag.key || entry.page_code > max_page_code)
    return {nullptr, time};

  const TagCache::Line line = mpt_tags_.fill(tag);
  if (line >= mpt_lines_.size()) mpt_lines_.resize(line + 1);
  report_occupancy();
  decode_into(mpt_lines_[line], bytes);
  return {&mpt_lines_[line], time};
}

inline std::uint64_t Tpt::mtt_number(const Mpt& region, VirtualAddress address) const {
  const CardAddress first = TimedTables(tables_, {}).mtt_address(region.mtt_address);
  return first.value / mtt_entry_size + (address.value >> region.shift()) -
         (region.start.value >> region.shift());
}

[[gnu::always_inline]] inline Tpt::Found<MttEntry> Tpt::find_mtt_line(const Mpt& region, std::uint64_t number,
                                                                      Traffic traffic, Time time) {
  const CacheTag tag{number >> line_shift_, raw(index_of(region.key)), region.key.value};
  const std::uint32_t needed = number & (mtt_tags_.line_entries() - 1);
  const TagCache::Line line = mtt_tags_.find(tag);
  if (line != TagCache::no_line) {
    const MttEntry* entries = &mtt_lines_[std::size_t{line} << line_shift_];
    if (entries[needed].present()) return {entries, time};
  }
  return fetch_mtt_line(tag, needed, line, traffic, time);
}

[[gnu::noinline]] Tpt::Found<MttEntry> Tpt::fetch_mtt_line(CacheTag tag, std::uint32_t needed,
                                                           TagCache::Line line, Traffic traffic, Time begin) {
  const std::size_t entries = mtt_tags_.line_entries();
  probe_.count(Counter::mtt_misses);
  std::array<std::byte, 64 * mtt_entry_size> buffer;
  const Bytes bytes = Bytes(buffer).first(entries * mtt_entry_size);
  const Time served = mtt_tags_.miss_starts(begin);
  Time time = occupy(params_.mtt_cache.miss, served);
  const bool fetched = tables_.read({tag.address * bytes.size()}, bytes, time);
  mtt_tags_.hold_miss_slot(sim_now(), time - served);
  probe_.span(track_, "MTT miss", begin, time);
  mtt_tags_.statistics().note_miss(tag, traffic, time - begin);
  if (!fetched || !MttEntry{load_be64(bytes, needed * mtt_entry_size)}.present()) return {nullptr, time};

  if (line == TagCache::no_line) {
    line = mtt_tags_.fill(tag);
  } else {
    ring_pages_ = {};  // The line stays, but its entries change.
  }
  if (line * entries >= mtt_lines_.size()) mtt_lines_.resize((line + 1) * entries);
  for (std::size_t i = 0; i < entries; ++i)
    mtt_lines_[line * entries + i] = {load_be64(bytes, i * mtt_entry_size)};
  report_occupancy();
  return {&mtt_lines_[line * entries], time};
}

[[gnu::always_inline]] inline Translation Tpt::translate_pages(const Mpt& entry, const TptAccess& access,
                                                               Packetization packets, Time time,
                                                               std::vector<Extent>& ranges) {
  const std::uint64_t page_bytes = std::uint64_t{1} << entry.shift();
  const std::uint32_t line_entries = mtt_tags_.line_entries();
  const std::uint64_t first = mtt_number(entry, access.address);
  const std::uint64_t offset = access.address.value & (page_bytes - 1);
  const std::uint64_t end = first + ((offset + access.length - 1) >> entry.shift()) + 1;
  // A packet looks up each page that it touches. Pages are whole numbers of packets long, so either every
  // edge between two pages cuts a packet in two, or none does.
  const auto lookups_for = [&](std::uint64_t pages, std::uint64_t bytes) {
    return packets.packets_in(bytes) + (packets.starts_at(page_bytes - offset) ? 0 : pages - 1);
  };

  Found<MttEntry> line{nullptr, occupy(params_.lookup, time)};
  Time first_page;
  for (std::uint64_t number = first; number < end;) {
    line = find_mtt_line(entry, number, Traffic::payload, line.at);
    if (line.entry == nullptr) [[unlikely]] {
      const std::uint64_t done = number == first ? 0 : (number - first) * page_bytes - offset;
      count_mtt_lookups(done == 0 ? 1 : lookups_for(number - first, done) + 1);
      return page_missing(entry, access.address + done, line.at);
    }
    // One search of the cache serves all the pages that follow in the line.
    const std::uint64_t line_end = std::min(end, (number | (line_entries - 1)) + 1);
    const MttEntry* page = line.entry + (number & (line_entries - 1));
    if (number == first) {
      first_page = line.at;
      ranges.push_back({page->page() + offset, page_bytes - offset});
      ++number;
      ++page;
    }
    for (; number < line_end && page->present(); ++number, ++page)
      append_extent(ranges, {page->page(), page_bytes});
  }
  ranges.back().length -= (end - first) * page_bytes - offset - access.length;
  const std::uint64_t lookups = lookups_for(end - first, access.length);
  if (packets.repeated) return {Fault::none, first_page, line.at};
  count_mtt_lookups(lookups);
  return {Fault::none, first_page, line.at, occupy_alongside(lookups - 1, first_page)};
}

[[gnu::cold]] Translation Tpt::page_missing(const Mpt& entry, VirtualAddress address, Time time) {
  probe_.count(entry.on_demand ? Counter::odp_faults : Counter::protection_faults);
  return {entry.on_demand ? Fault::absent_page : Fault::protection, time, time, time, address};
}

Translation Tpt::translate(const TptAccess& access, Packetization packets, Time start,
                           std::vector<Extent>& ranges) {
  const auto [entry, time] = find_mpt(hardware_form(access.key, chip_), Traffic::payload, start);
  const bool allowed = allows(entry, access);
  if (!allowed || access.length == 0) [[unlikely]] {
    count_mpt_lookups(1);
    if (!allowed) probe_.count(Counter::protection_faults);
    return {allowed ? Fault::none : Fault::protection, time, time};
  }

  const auto count_packets = [&, looked_up = time](const Translation& found) -> Translation {
    if (packets.repeated) return found;
    const std::uint64_t lookups = packets.packets_in(access.length);
    count_mpt_lookups(lookups);
    return {Fault::none, found.first_page, found.done,
            std::max(found.last_lookup, occupy_alongside(lookups - 1, looked_up))};
  };
  if (entry->physical) {
    ranges.push_back({{access.address.value}, access.length});
    return count_packets({Fault::none, time, time});
  }
  const Translation found = translate_pages(*entry, access, packets, time, ranges);
  if (found.fault == Fault::none) return count_packets(found);
  if (!packets.repeated) count_mpt_lookups(1);
  return found;
}

[[gnu::noinline]] std::optional<BusAddress> Tpt::look_up_ring_entry(TptAccess access, Time& time) {
  const Found<Mpt> region = find_mpt(hardware_form(access.key, chip_), Traffic::ring, time);
  count_mpt_lookups(1);
  time = region.at;
  if (!allows(region.entry, access)) [[unlikely]] {
    probe_.count(Counter::protection_faults);
    return std::nullopt;
  }
  if (region.entry->physical) return BusAddress{access.address.value};

  const std::uint64_t number = mtt_number(*region.entry, access.address);
  const Found<MttEntry> line =
      find_mtt_line(*region.entry, number, Traffic::ring, occupy(params_.lookup, time));
  count_mtt_lookups(1);
  time = line.at;
  if (line.entry == nullptr) [[unlikely]] {
    page_missing(*region.entry, access.address, time);
    return std::nullopt;
  }
  const std::uint64_t offset = access.address.value & ((std::uint64_t{1} << region.entry->shift()) - 1);
  const BusAddress found = line.entry[number & (mtt_tags_.line_entries() - 1)].page() + offset;

  const VirtualAddress begin = std::max(access.address.page_start(), region.entry->start);
  const std::uint64_t rest_of_region = region.entry->length - (begin - region.entry->start);
  ring_pages_[place_of(access)] = {
      .key = access.key,
      .pd = access.pd,
      .need = access.need,
      .begin = begin,
      .end = begin + std::min(page_size - begin.page_offset(), rest_of_region),
      .page = found.page_start(),
      .region = mpt_tags_.stay_in(static_cast<TagCache::Line>(region.entry - mpt_lines_.data())),
      .mtt_line =
          mtt_tags_.stay_in(static_cast<TagCache::Line>((line.entry - mtt_lines_.data()) >> line_shift_))};
  return found;
}

void Tpt::clean(MptIndex index) {
  mpt_tags_.clean(raw(index));
  mtt_tags_.clean(raw(index));
  report_occupancy();
}

void Tpt::wipe() {
  mpt_tags_.wipe();
  mtt_tags_.wipe();
  report_occupancy();
}

inline void Tpt::report_occupancy() {
  probe_.set_level(Gauge::mpt_cache_lines, static_cast<std::int64_t>(mpt_tags_.valid_lines()), sim_now());
  probe_.set_level(Gauge::mtt_cache_lines, static_cast<std::int64_t>(mtt_tags_.valid_lines()), sim_now());
}

}  // namespace hcasim
