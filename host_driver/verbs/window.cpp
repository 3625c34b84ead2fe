#include "host_driver/verbs/window.hpp"

namespace hcasim {

Result<Window> Window::allocate(ProtectionDomain& pd) {
  pd.enter_kernel();
  if ((pd.driver().device().limits.flags & DeviceLimits::windows_flag) == 0) return Errno::enosys;
  Result<MptSlot> slot = pd.driver().mpt().install({.pd = pd.number()});
  if (!slot) return slot.error();
  Window window;
  window.slot_ = *std::move(slot);
  window.pd_ = pd.join();
  return window;
}

SendRequest Window::bind(Key region, VirtualAddress start, std::uint64_t length, Access rights) {
  slot_.advance_key();
  region_ = region;
  return {.opcode = WqeOpcode::bind,
          .key = key(),
          .address = start,
          .length = length,
          .rights = rights & remote_rights,
          .region = region};
}

SendRequest Window::unbind() const { return {.opcode = WqeOpcode::bind, .key = key(), .region = region_}; }

Errno Window::recover_key() {
  pd_->enter_kernel();
  Result<Mpt> entry = pd_->driver().mpt().query(index());
  if (entry) slot_.set_key(entry->key);
  return entry.error();
}

Errno Window::reinstall() {
  pd_->enter_kernel();
  if (const Errno error = slot_.remove(); error != Errno::ok) return error;
  return slot_.install({.pd = pd_->number()});
}

Errno Window::deallocate() {
  if (!pd_) return Errno::einval;
  pd_->enter_kernel();
  const Errno error = slot_.remove();
  slot_ = {};
  pd_.reset();
  return error;
}

}  // namespace hcasim
