#pragma once

#include <memory>

#include "bridges/keeper.hpp"
#include "bridges/vm/boot_files.hpp"
#include "bridges/vm/guest/lock_step.h"
#include "firmware_cmds/profile.hpp"

namespace hcasim::vm {

struct GuestSpec {
  std::uint32_t number = 0;
  std::uint32_t nodes = 0;
  std::vector<std::string> command;
};

/// One QEMU process, which runs only between a `resume` and the next `await_stop`.
class Emulator {
 public:
  /// Below 2.75 GiB a guest's bus addresses are offsets in its RAM.
  static constexpr std::uint64_t memory_size = 2 * gib;

  Emulator(const BootFiles& files, const CardProfile& card, const GuestSpec& spec);

  const std::string& name() const { return name_; }
  Bytes memory() const { return {memory_.get(), memory_size}; }
  /// The folder in which the guest finds its command and leaves its output.
  std::filesystem::path exchange() const { return std::filesystem::path(folder_.path()) / "exchange"; }

  /// Throws SimulationError if QEMU has ended or does not answer.
  GuestRequest await_stop() const;
  void resume(const GuestReply& reply) const;

  /// Throws a SimulationError that shows the console.
  [[noreturn]] void fail(std::string_view what_it_did) const;

 private:
  struct Unmap {
    void operator()(std::byte* memory) const;
  };

  std::filesystem::path console() const { return std::filesystem::path(folder_.path()) / "console"; }

  std::string name_;
  PrivateFolder folder_{"vm"};
  std::unique_ptr<std::byte, Unmap> memory_;
  Descriptor socket_;
  std::optional<Keeper> process_;
};

}  // namespace hcasim::vm
