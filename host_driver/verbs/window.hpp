#pragma once

#include <cstdint>

#include "host_driver/verbs/pd.hpp"
#include "host_driver/verbs/work.hpp"

namespace hcasim {

/// A type 1 memory window. Binds are work for a send queue; freeing the window unbinds it.
class Window {
 public:
  /// ENOSYS if the adapter has no windows.
  static Result<Window> allocate(ProtectionDomain& pd);
  Window(Window&&) = default;
  Window& operator=(Window&& other) noexcept {
    replace_owner(*this, other);
    return *this;
  }
  ~Window() { deallocate(); }

  /// The key of the last bind that was asked for.
  Key key() const { return slot_.key(); }
  MptIndex index() const { return slot_.index(); }

  /// Gives the window its next key, and returns the request to post. `region` is an lkey.
  SendRequest bind(Key region, VirtualAddress start, std::uint64_t length, Access rights);
  /// A bind of no bytes, which keeps the key.
  SendRequest unbind() const;
  /// After a bind has failed: goes back to the key that the adapter has.
  Errno recover_key();
  /// Unbinds by commands, which works even when the QP has failed.
  Errno reinstall();
  Errno deallocate();

 private:
  Window() = default;

  ProtectionDomain::Membership pd_;
  MptSlot slot_;
  Key region_;
};

}  // namespace hcasim
