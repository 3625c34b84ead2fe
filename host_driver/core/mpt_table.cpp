#include "host_driver/core/mpt_table.hpp"

#include "host_driver/core/limits.hpp"

namespace hcasim {

Mpt region_entry(Pd pd, Access rights) {
  return {.status = MptStatus::software,
          .memory_io = true,
          .bind_enable = has_any(rights, Access::bind),
          .remote_atomic = has_any(rights, Access::remote_atomic),
          .remote_write = has_any(rights, Access::remote_write),
          .remote_read = has_any(rights, Access::remote_read),
          .local_write = has_any(rights, Access::local_write),
          .local_read = true,
          .region = true,
          .on_demand = has_any(rights, Access::on_demand),
          .pd = pd};
}

void ReturnMptSlot::operator()(MptTable* table) const {
  table->memory_.drop(table->address_of(key), Mpt::size);
  table->keys_.free(key);
}

Errno MptSlot::install(Mpt entry) const {
  entry.key = hardware_key();
  return owner_->commands_.run({Opcode::SW2HW_MPT, raw(index())}, encode(entry)).error();
}

Errno MptSlot::remove() const {
  constexpr std::uint8_t without_copy = 1;
  const Errno error = owner_->commands_.run({Opcode::HW2SW_MPT, raw(index()), without_copy}).error();
  if (error == Errno::ok) owner_->grants_.revoke(owner_->grants_.mark(key()));
  return error;
}

MptTable::MptTable(Platform& platform, CommandInterface& commands, TableMemory& memory, const Device& device)
    : probe_(platform.probe()),
      commands_(commands),
      memory_(memory),
      base_(device.layout.mpt_base),
      format_{device.chip, 1U << device.layout.log_mpts},
      keys_(format_, 1U << device.limits.log_reserved_mpts),
      usable_(keys_.available()),
      grants_(platform, format_) {
  if (usable_ == 0 || memory_.hold(base_, Mpt::size << device.limits.log_reserved_mpts) != Errno::ok) {
    throw InputError({"tpt.mpt_entries"}, "no room beyond the entries that the firmware reserves");
  }
}

Result<MptSlot> MptTable::allocate() {
  const auto key = keys_.allocate();
  if (!key) {
    probe_.note_limit(mpt_ran_out);
    return Errno::enomem;
  }
  if (const Errno error = memory_.hold(address_of(*key), Mpt::size); error != Errno::ok) {
    keys_.free(*key);
    return error;
  }
  return MptSlot(*this, *key);
}

Result<MptSlot> MptTable::install(const Mpt& entry) {
  Result<MptSlot> slot = allocate();
  if (!slot) return slot;
  if (const Errno error = slot->install(entry); error != Errno::ok) return error;
  return slot;
}

Result<Mpt> MptTable::query(MptIndex index) {
  Encoded<Mpt> entry{};
  if (const Errno error = commands_.run({Opcode::QUERY_MPT, raw(index)}, {}, entry).error();
      error != Errno::ok)
    return error;
  return decode<Mpt>(entry);
}

Errno MptTable::sync() { return commands_.run({Opcode::SYNC_TPT}).error(); }

}  // namespace hcasim
