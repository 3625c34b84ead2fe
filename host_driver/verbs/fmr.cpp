#include "host_driver/verbs/fmr.hpp"

namespace hcasim {

Result<Fmr> Fmr::allocate(ProtectionDomain& pd, FmrAttributes attributes) {
  Driver& driver = pd.driver();
  if (pd.process() != nullptr) return Errno::eperm;
  if (!driver.device().tables_visible() || driver.device().limits.lacks_fmrs) return Errno::enosys;
  if (attributes.shift < page_shift || attributes.shift > page_shift + max_page_code) return Errno::einval;
  if (driver.device().chip.has_icm() && attributes.max_pages > memfree_max_pages) return Errno::einval;
  attributes.max_maps = std::min(attributes.max_maps, driver.mpt().format().max_maps());

  Fmr fmr;
  fmr.attributes_ = attributes;
  Result<MptSlot> slot = driver.mpt().allocate();
  if (!slot) return slot.error();
  Result<MttRange> mtt = driver.mtt().allocate(attributes.max_pages);
  if (!mtt) return mtt.error();
  fmr.slot_ = *std::move(slot);
  fmr.mtt_ = *std::move(mtt);
  fmr.pd_ = pd.join();
  if (const Errno error = fmr.slot_.install(fmr.blank_entry()); error != Errno::ok) return error;
  return fmr;
}

Fmr::~Fmr() {
  if (pd_ && maps_ > 0) unmap();
}

Mpt Fmr::blank_entry() const {
  // No window may be bound to an FMR.
  Mpt entry = region_entry(pd_->number(), attributes_.rights & (Access::local_write | remote_rights));
  entry.page_code = static_cast<std::uint8_t>(attributes_.shift - page_shift);
  entry.mtt_address = mtt_.address();
  return entry;
}

Errno Fmr::map(std::span<const BusAddress> pages, VirtualAddress iova) {
  const bool aligned = (iova.value & ((std::uint64_t{1} << attributes_.shift) - 1)) == 0;
  if (!pd_ || pages.size() > attributes_.max_pages || !aligned || worn_out()) return Errno::einval;
  Driver& driver = pd_->driver();
  const std::uint64_t length = pages.size() << attributes_.shift;
  driver.platform().spend(driver.costs().fmr_map);
  ++maps_;
  slot_.advance_key();

  write_status(mpt_software_owned);
  driver.mtt().fill(mtt_, pages, MttPath::direct);
  write_key_and_range(iova, length);
  write_status(mpt_hardware_owned);

  driver.probe().count(Counter::fmr_maps);
  driver.mpt().grants().grant(key(), length, attributes_.rights);
  return Errno::ok;
}

void Fmr::write_status(std::byte status) const {
  pd_->driver().table_memory().write(slot_.address(), {&status, 1});
}

void Fmr::write_key_and_range(VirtualAddress iova, std::uint64_t length) const {
  TableMemory& memory = pd_->driver().table_memory();
  const CardAddress entry = slot_.address();
  const auto new_key = be32(slot_.hardware_key().value);
  memory.write(entry + Mpt::key_offset, new_key);
  if (pd_->driver().device().chip.has_icm()) {
    memory.write(entry + Mpt::lkey_offset, new_key);
    memory.write(entry + Mpt::length_offset, be64(length));
    memory.write(entry + Mpt::start_offset, be64(iova.value));
    return;
  }
  std::array<std::byte, Mpt::lkey_offset + 4 - Mpt::start_offset> fields{};
  store_be64(fields, 0, iova.value);
  store_be64(fields, Mpt::length_offset - Mpt::start_offset, length);
  store_be32(fields, Mpt::lkey_offset - Mpt::start_offset, slot_.hardware_key().value);
  memory.write(entry + Mpt::start_offset, fields);
}

Errno Fmr::unmap(std::span<Fmr* const> fmrs) {
  if (fmrs.empty()) return Errno::ok;
  for (const Fmr* fmr : fmrs) {
    if (!fmr->pd_ || &fmr->pd_->driver() != &fmrs.front()->pd_->driver()) return Errno::einval;
  }
  Driver& driver = fmrs.front()->pd_->driver();
  if (driver.running()) driver.platform().settle();
  MptTable& mpt = driver.mpt();
  const DriverBugs& bugs = driver.params().bugs;
  for (Fmr* fmr : fmrs) {
    fmr->unmapping_ = mpt.grants().mark(fmr->key());
    if (fmr->maps_ == 0) continue;
    fmr->maps_ = 0;
    if (bugs.fmr_key_reset) fmr->slot_.set_key(mpt.format().first(raw(fmr->index())));
    fmr->write_status(mpt_software_owned);
  }
  if (!driver.running()) return Errno::enxio;
  if (const Errno error = bugs.skip_sync_tpt ? Errno::ok : mpt.sync(); error != Errno::ok) return error;
  for (const Fmr* fmr : fmrs) mpt.grants().revoke(fmr->unmapping_);
  return Errno::ok;
}

Errno Fmr::unmap() { return unmap(std::array{this}); }

Errno Fmr::reinstall() {
  if (!pd_) return Errno::einval;
  if (const Errno error = slot_.remove(); error != Errno::ok) return error;
  maps_ = 0;
  return slot_.install(blank_entry());
}

Errno Fmr::deallocate() {
  if (!pd_) return Errno::einval;
  if (maps_ > 0) return Errno::ebusy;
  slot_ = {};
  mtt_ = {};
  pd_.reset();
  return Errno::ok;
}

}  // namespace hcasim
