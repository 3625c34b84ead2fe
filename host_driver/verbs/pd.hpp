#pragma once

#include <cstdint>
#include <memory>

#include "host_driver/driver.hpp"

namespace hcasim {

class AddressSpace;

/// A protection domain. It must outlive whatever is made in it.
class ProtectionDomain {
 public:
  /// With `process` it belongs to user space, where the verbs that need the kernel pay a system call.
  static Result<std::unique_ptr<ProtectionDomain>> create(Driver& driver, AddressSpace* process = nullptr);
  ProtectionDomain(const ProtectionDomain&) = delete;
  ProtectionDomain& operator=(const ProtectionDomain&) = delete;
  ~ProtectionDomain();

  Driver& driver() const { return driver_; }
  Pd number() const { return number_; }
  AddressSpace* process() const { return process_; }
  /// Kernel only: reaches all of memory by bus address, with local rights.
  Key local_key() const { return local_region_.key(); }
  /// How many regions, FMRs, windows and QPs it has.
  std::uint32_t members() const { return members_; }

  void enter_kernel() const {
    if (process_ != nullptr) driver_.charge_system_call();
  }

  struct Leave {
    void operator()(ProtectionDomain* pd) const { --pd->members_; }
  };
  /// What a member keeps of its PD.
  using Membership = std::unique_ptr<ProtectionDomain, Leave>;
  Membership join() {
    ++members_;
    return Membership(this);
  }

 private:
  ProtectionDomain(Driver& driver, AddressSpace* process) : driver_(driver), process_(process) {}

  Driver& driver_;
  AddressSpace* process_;
  Pd number_{};
  bool numbered_ = false;
  MptSlot local_region_;
  std::uint32_t members_ = 0;
};

/// Installs an untranslated region over all of memory.
Result<MptSlot> install_physical_region(Driver& driver, Pd pd, Access rights);
/// The same over one buffer, with the rights that iWARP asks of the sink of an RDMA read.
Result<MptSlot> install_sink_region(Driver& driver, Pd pd, Extent buffer);

}  // namespace hcasim
