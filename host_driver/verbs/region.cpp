#include "host_driver/verbs/region.hpp"

#include <boost/container/small_vector.hpp>

#include "host_driver/core/limits.hpp"
#include "host_driver/os/address_space.hpp"
#include "host_driver/verbs/page_layout.hpp"
#include "host_driver/verbs/reregistration.hpp"

namespace hcasim {

/// The steps of a registration. What has been done is undone if a later step fails.
class RegionBuilder {
 public:
  RegionBuilder(ProtectionDomain& pd, VirtualAddress start, std::uint64_t length, Access rights)
      : pd_(pd), driver_(pd.driver()), rights_(rights) {
    region_.start_ = start;
    region_.length_ = length;
  }

  void take_key_of(MemoryRegion* old) { replaced_ = old; }

  Result<MemoryRegion> physical() { return finish(install_physical_region(driver_, pd_.number(), rights_)); }

  Result<MemoryRegion> from_buffers(std::span<const Extent> buffers, unsigned shift, MttPath path) {
    if (region_.length_ >> shift > driver_.mtt().largest_range()) {
      driver_.probe().note_limit(mtt_ran_out);
      return Errno::enomem;
    }
    boost::container::small_vector<BusAddress, 64> pages;
    for (const Extent& buffer : buffers) append_pages(pages, buffer, shift);
    region_.shift_ = shift;
    return from_pages({pages.data(), pages.size()}, path);
  }

  Result<MemoryRegion> pinned(Pin pin) {
    region_.pin_ = std::move(pin);
    const MttPath path = driver_.params().mtt_path;
    if (!driver_.params().merge_user_pages) return from_pages(region_.pin_.frames(), path);
    std::vector<Extent> runs;
    for (const BusAddress frame : region_.pin_.frames()) append_extent(runs, {frame, page_size});
    const unsigned largest = std::countr_zero(driver_.params().largest_user_page);
    return from_buffers(runs, std::min(*pick_page_shift(runs, region_.start_.page_start(), false), largest),
                        path);
  }

  Result<MemoryRegion> on_demand() {
    const std::uint64_t pages = region_.start_.pages_spanned(region_.length_);
    return translated(pages, [&] { return driver_.mtt().make_absent(region_.mtt_, 0, pages); });
  }

 private:
  Result<MemoryRegion> from_pages(std::span<const BusAddress> pages, MttPath path) {
    return translated(pages.size(), [&] { return driver_.mtt().fill(region_.mtt_, pages, path); });
  }

  Result<MemoryRegion> translated(std::uint64_t pages, auto fill) {
    Result<MttRange> mtt = driver_.mtt().allocate(pages);
    if (!mtt) return mtt.error();
    region_.mtt_ = *std::move(mtt);
    if (const Errno error = fill(); error != Errno::ok) return error;

    Mpt entry = region_entry(pd_.number(), rights_);
    entry.page_code = static_cast<std::uint8_t>(region_.shift_ - page_shift);
    entry.start = region_.start_;
    entry.length = region_.length_;
    entry.mtt_address = region_.mtt_.address();
    Result<MptSlot> slot = replaced_ != nullptr ? install_in_place(entry) : driver_.mpt().install(entry);
    if (slot) driver_.mpt().grants().grant(slot->key(), region_.length_, rights_);
    return finish(std::move(slot));
  }

  Result<MptSlot> install_in_place(const Mpt& entry) {
    if (const Errno error = replaced_->slot_.remove(); error != Errno::ok) return error;
    MptSlot slot = std::move(replaced_->slot_);
    replaced_->pd_.reset();
    *replaced_ = {};
    if (const Errno error = slot.install(entry); error != Errno::ok) return error;
    return slot;
  }

  Result<MemoryRegion> finish(Result<MptSlot> slot) {
    if (!slot) return slot.error();
    region_.slot_ = *std::move(slot);
    region_.pd_ = pd_.join();
    driver_.probe().count(Counter::registrations);
    return std::move(region_);
  }

  ProtectionDomain& pd_;
  Driver& driver_;
  Access rights_;
  MemoryRegion region_;
  MemoryRegion* replaced_ = nullptr;
};

Result<MemoryRegion> get_dma_mr(ProtectionDomain& pd, Access rights) {
  if (pd.process() != nullptr) return Errno::eperm;
  return RegionBuilder(pd, {}, ~std::uint64_t{0}, rights).physical();
}

Result<MemoryRegion> reg_phys_mr(ProtectionDomain& pd, std::span<const Extent> buffers, VirtualAddress iova,
                                 Access rights, std::optional<MttPath> path) {
  if (pd.process() != nullptr) return Errno::eperm;
  const DriverParams& params = pd.driver().params();
  Result<unsigned> shift = pick_page_shift(buffers, iova, params.bugs.page_shift);
  if (!shift) return shift.error();
  std::uint64_t length = 0;
  for (const Extent& buffer : buffers) {
    if (buffer.length > ~iova.value - length) return Errno::einval;
    length += buffer.length;
  }
  return RegionBuilder(pd, iova, length, rights)
      .from_buffers(buffers, *shift, path.value_or(params.mtt_path));
}

namespace {

Result<MemoryRegion> register_user_range(ProtectionDomain& pd, VirtualAddress address, std::uint64_t length,
                                         Access rights, MemoryRegion* replaced) {
  if (pd.process() == nullptr) return Errno::eperm;
  pd.enter_kernel();
  const bool peer_writes = has_any(rights, Access::remote_write | Access::remote_atomic);
  if (!is_user_range(address, length) || (peer_writes && !has_any(rights, Access::local_write)))
    return Errno::einval;
  pd.driver().platform().spend(pd.driver().params().os.register_call);
  RegionBuilder builder(pd, address, length, rights);
  builder.take_key_of(replaced);
  if (has_any(rights, Access::on_demand)) {
    return pd.driver().device().limits.on_demand_paging ? builder.on_demand() : Errno::enosys;
  }
  Result<Pin> pin = pd.process()->pin(address, length);
  if (!pin) return pin.error();
  return builder.pinned(*std::move(pin));
}

}  // namespace

Result<MemoryRegion> reg_mr(ProtectionDomain& pd, VirtualAddress address, std::uint64_t length,
                            Access rights) {
  return register_user_range(pd, address, length, rights, nullptr);
}

Result<MemoryRegion> rereg_mr(MemoryRegion& old, ProtectionDomain& pd, VirtualAddress address,
                              std::uint64_t length, Access rights) {
  if (!old) return Errno::einval;
  return register_user_range(pd, address, length, rights, &old);
}

MemoryRegion::~MemoryRegion() {
  if (deregister() != Errno::ebusy) return;
  slot_.leak();
  mtt_.leak();
  pin_.leak();
}

Errno MemoryRegion::deregister() {
  if (!pd_) return Errno::einval;
  pd_->enter_kernel();
  const Errno error = slot_.remove();
  if (error == Errno::ebusy) return error;
  slot_ = {};
  mtt_ = {};
  pin_ = {};
  pd_.reset();
  return error;
}

Errno MemoryRegion::repoint(VirtualAddress address, Pin pin) {
  const std::uint64_t first = address.page_number() - start_.page_number();
  const std::uint64_t held = pin_.frames().size();
  if (shift_ != page_shift || first > held || pin.frames().size() > held - first) return Errno::einval;
  Driver& driver = pd_->driver();
  if (const Errno error = driver.mtt().update(mtt_, first, pin.frames()); error != Errno::ok) return error;
  pin_.exchange(first, pin);
  return driver.mpt().sync();
}

}  // namespace hcasim
