#include "model/adapter/translation/key_operations.hpp"

namespace hcasim {
namespace {

/// Reads the entry in `key`'s slot. False unless one has been installed there for this PD.
bool read_slot(Tables& tables, HardwareKey key, Pd pd, Encoded<Mpt>& bytes) {
  const MptIndex index = key.index(tables.mpt_entries());
  if (!tables.read(tables.mpt_address(index), bytes)) return false;
  const auto entry = decode<Mpt>(bytes);
  return raw(index) != 0 && entry.status != MptStatus::software &&
         entry.key.index(tables.mpt_entries()) == index && entry.pd == pd;
}

bool may_bind_to(const Mpt& region, HardwareKey key, const BindSegment& bind, bool bound_there_already) {
  if (!is_valid(region) || region.key != key || !region.region || !region.bind_enable) return false;
  // The peer may not be given more than the owner has.
  if ((bind.remote_write || bind.remote_atomic) && !region.local_write) return false;
  if (region.window_limit != 0 && !bound_there_already && region.window_count >= region.window_limit)
    return false;
  return region.covers(bind.start, bind.length);
}

}  // namespace

bool bind_window(Tables& tables, ChipTraits chip, Pd pd, const BindSegment& bind) {
  const HardwareKey new_key = hardware_form(bind.new_rkey, chip);
  Encoded<Mpt> bytes;
  if (!read_slot(tables, new_key, pd, bytes)) return false;
  const auto old = decode<Mpt>(bytes);
  if (old.region) return false;

  Mpt window{.key = new_key, .pd = pd};
  const HardwareKey region_key = hardware_form(bind.region_lkey, chip);
  const bool same_region = old.length != 0 && bind.length != 0 && old.lkey == region_key;
  if (bind.length != 0) {
    if (!read_slot(tables, region_key, pd, bytes)) return false;
    const auto region = decode<Mpt>(bytes);
    if (!may_bind_to(region, region_key, bind, same_region)) return false;
    window.remote_atomic = bind.remote_atomic;
    window.remote_write = bind.remote_write;
    window.remote_read = bind.remote_read;
    window.start = bind.start;
    window.length = bind.length;
    window.lkey = region_key;
    // The window translates through the region's MTT entries, from the one that holds its first page.
    window.physical = region.physical;
    window.on_demand = region.on_demand;
    window.page_code = region.page_code;
    const std::uint64_t skipped =
        (bind.start.value >> region.shift()) - (region.start.value >> region.shift());
    if (!region.physical) window.mtt_address = region.mtt_address + skipped * mtt_entry_size;
    if (!same_region) {
      store_be32(bytes, Mpt::window_count_offset, region.window_count + 1);
      tables.write(tables.mpt_address(region_key.index(tables.mpt_entries())), bytes);
    }
  }
  if (!same_region) tables.release_parent(old);
  return tables.write_mpt(new_key.index(tables.mpt_entries()), window);
}

std::uint64_t page_list_length(const FastRegisterSegment& request) {
  const unsigned shift = page_shift + request.page_code;
  const VirtualAddress last = request.start + (request.length - 1);
  if (request.length == 0 || last < request.start || request.page_code > max_page_code) {
    return FastRegisterSegment::max_pages + 1;
  }
  return (last.value >> shift) - (request.start.value >> shift) + 1;
}

bool fast_register(Tables& tables, ChipTraits chip, Pd pd, const FastRegisterSegment& request,
                   ConstBytes page_list) {
  const HardwareKey key = hardware_form(request.key, chip);
  Encoded<Mpt> bytes;
  if (!read_slot(tables, key, pd, bytes)) return false;
  auto entry = decode<Mpt>(bytes);
  if (entry.status != MptStatus::free || !entry.may_fast_register) return false;
  if ((request.remote_read || request.remote_write || request.remote_atomic) && !entry.may_grant_remote)
    return false;
  if (entry.mtt_count != 0 && page_list.size() > entry.mtt_count * mtt_entry_size) return false;
  if (!tables.write(tables.mtt_address(entry.mtt_address), page_list)) return false;

  entry.status = MptStatus::hardware;
  entry.remote_atomic = request.remote_atomic;
  entry.remote_write = request.remote_write;
  entry.remote_read = request.remote_read;
  entry.local_write = request.local_write;
  entry.local_read = request.local_read;
  entry.page_code = request.page_code;
  entry.key = key;
  entry.start = request.start;
  entry.length = request.length;
  return tables.write_mpt(key.index(tables.mpt_entries()), entry);
}

bool invalidate_key(Tables& tables, ChipTraits chip, Pd pd, Key key) {
  const HardwareKey wanted = hardware_form(key, chip);
  Encoded<Mpt> bytes;
  if (!read_slot(tables, wanted, pd, bytes)) return false;
  auto entry = decode<Mpt>(bytes);
  if (entry.key != wanted || !entry.region || !entry.may_invalidate || entry.window_count != 0) return false;
  entry.status = MptStatus::free;
  return tables.write_mpt(wanted.index(tables.mpt_entries()), entry);
}

}  // namespace hcasim
