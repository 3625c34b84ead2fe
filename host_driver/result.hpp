#pragma once

#include <cerrno>
#include <concepts>
#include <memory>
#include <optional>
#include <string_view>
#include <utility>

#include "base/error.hpp"
#include "firmware_cmds/abi/opcodes.hpp"

namespace hcasim {

/// Why a verb failed, with the system's own numbers.
enum class Errno : std::uint8_t {
  ok = 0,
  eperm = EPERM,
  eio = EIO,
  enxio = ENXIO,
  ebadf = EBADF,
  eagain = EAGAIN,
  enomem = ENOMEM,
  efault = EFAULT,
  ebusy = EBUSY,
  einval = EINVAL,
  enosys = ENOSYS,
};

/// "ok", "ENOMEM"...
std::string_view name_of(Errno error);
Errno errno_of(Status status);

/// What a verb made, or why it could not. Taking the value of a failure stops the run.
template <typename Value>
class [[nodiscard]] Result {
 public:
  Result(Value value) : value_(std::move(value)) {}
  Result(Errno error) : error_(error) {}

  explicit operator bool() const { return value_.has_value(); }
  Errno error() const { return error_; }

  Value& operator*() & {
    if (!value_) broken_invariant(name_of(error_));
    return *value_;
  }
  Value operator*() && { return std::move(**this); }
  Value* operator->() { return &**this; }

 private:
  std::optional<Value> value_;
  Errno error_ = Errno::ok;
};

/// Move assignment for an owner of several resources, which must go in the order that its destructor gives.
template <std::move_constructible Owner>
void replace_owner(Owner& owner, Owner& successor) noexcept {
  if (&owner == &successor) return;
  std::destroy_at(&owner);
  std::construct_at(&owner, std::move(successor));
}

}  // namespace hcasim
