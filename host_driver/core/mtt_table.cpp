#include "host_driver/core/mtt_table.hpp"

#include "host_driver/core/limits.hpp"

namespace hcasim {

void ReturnMttRange::operator()(MttTable* table) const {
  table->memory_.drop(address, mtt_segment_size << order);
  table->buddy_.free(static_cast<std::uint32_t>((address - table->base_) / mtt_segment_size), order);
  if (!table->commands_.is_open()) return;
  const auto entries = static_cast<std::int64_t>(mtt_segment_entries << order);
  table->platform_.probe().add_level(Gauge::mtt_entries, -entries, table->platform_.now());
}

MttTable::MttTable(Platform& platform, CommandInterface& commands, TableMemory& memory, const Device& device,
                   const DriverParams& params)
    : platform_(platform),
      commands_(commands),
      memory_(memory),
      params_(params),
      base_(device.layout.mtt_base),
      visible_(device.tables_visible()),
      buddy_(params.mtt_segments) {
  // Tavor counts what it reserves in segments, the mem-free chips in entries.
  const unsigned log_reserved = device.limits.log_reserved_mtts;
  const unsigned order = device.chip.has_icm() ? mtt_order(1U << log_reserved) : log_reserved;
  if (!buddy_.allocate(order) || memory_.hold(base_, mtt_segment_size << order) != Errno::ok) {
    throw InputError({"tpt.mtt_segments"}, "no room for the segments that the firmware reserves");
  }
  usable_segments_ = buddy_.free_units();
}

Result<MttRange> MttTable::allocate(std::uint64_t pages) {
  if (pages == 0) return Errno::einval;
  const unsigned order = mtt_order(pages);
  const auto segment = buddy_.allocate(order);
  if (!segment) {
    platform_.probe().note_limit(mtt_ran_out);
    return Errno::enomem;
  }
  const CardAddress address = base_ + *segment * mtt_segment_size;
  if (const Errno error = memory_.hold(address, mtt_segment_size << order); error != Errno::ok) {
    buddy_.free(*segment, order);
    return error;
  }
  platform_.probe().add_level(Gauge::mtt_entries, static_cast<std::int64_t>(mtt_segment_entries << order),
                              platform_.now());
  return MttRange(*this, {address, order});
}

Errno MttTable::fill(const MttRange& range, std::span<const BusAddress> pages, MttPath path) {
  return write({range.address(), pages.size(), pages.data()}, path, true);
}

Errno MttTable::update(const MttRange& range, std::uint64_t first, std::span<const BusAddress> pages) {
  return write({range.address() + first * mtt_entry_size, pages.size(), pages.data()}, params_.mtt_path,
               false);
}

Errno MttTable::make_absent(const MttRange& range, std::uint64_t first, std::uint64_t count) {
  return write({range.address() + first * mtt_entry_size, count}, params_.mtt_path, false);
}

void MttTable::Entries::take(std::uint64_t taken, Bytes into) {
  for (std::uint64_t i = 0; i < taken; ++i) {
    store_be64(into, i * mtt_entry_size, pages != nullptr ? MttEntry::present_at(*pages++).value : 0);
  }
  address += taken * mtt_entry_size;
  count -= taken;
}

Errno MttTable::write(Entries entries, MttPath path, bool pad) {
  if (!commands_.is_open()) return Errno::enxio;
  platform_.spend(params_.costs.page_list * entries.count);
  if (path == MttPath::command || !visible_) return write_by_command(entries, pad);
  write_directly(entries);
  return Errno::ok;
}

Errno MttTable::write_by_command(Entries entries, bool pad) {
  std::array<std::byte, mailbox_size> mailbox;
  while (entries.count > 0) {
    auto count = static_cast<std::uint32_t>(std::min<std::uint64_t>(entries.count, write_mtt_max_entries));
    store_be64(mailbox, 0, entries.address.value);
    store_be64(mailbox, 8, 0);
    entries.take(count, Bytes(mailbox).subspan(write_mtt_header));
    // The firmware is faster with an even count.
    if (pad && count % 2 == 1) store_be64(mailbox, write_mtt_header + count++ * mtt_entry_size, 0);
    const ConstBytes used = ConstBytes(mailbox).first(write_mtt_header + count * mtt_entry_size);
    if (const Errno error = commands_.run({Opcode::WRITE_MTT, count}, used).error(); error != Errno::ok)
      return error;
  }
  return Errno::ok;
}

void MttTable::write_directly(Entries entries) {
  std::array<std::byte, mtt_segment_size> segment;
  while (entries.count > 0) {
    const CardAddress address = entries.address;
    const std::uint64_t count =
        std::min(entries.count, (mtt_segment_size - address.value % mtt_segment_size) / mtt_entry_size);
    entries.take(count, segment);
    memory_.write_words(address, ConstBytes(segment).first(count * mtt_entry_size));
  }
}

Errno MttTable::read(CardAddress first, std::span<MttEntry> entries) {
  std::array<std::byte, mailbox_size> mailbox{};
  while (!entries.empty()) {
    const auto count =
        static_cast<std::uint32_t>(std::min<std::size_t>(entries.size(), read_mtt_max_entries));
    const Command command{.opcode = Opcode::READ_MTT, .in_modifier = count, .in_param = first.value};
    if (const Errno error = commands_.run(command, {}, mailbox).error(); error != Errno::ok) return error;
    for (std::uint32_t i = 0; i < count; ++i) entries[i] = {load_be64(mailbox, i * mtt_entry_size)};
    entries = entries.subspan(count);
    first += count * mtt_entry_size;
  }
  return Errno::ok;
}

}  // namespace hcasim
