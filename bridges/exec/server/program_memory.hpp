#pragma once

#include <utility>

#include "bridges/descriptor.hpp"
#include "bridges/exec/server/card.hpp"
#include "host_driver/os/address_space.hpp"

namespace hcasim::exec {

/// A program's memory as its node sees it: each page that has been registered has a frame, whose bytes are
/// the program's own.
class ProgramMemory : private PageBacking {
 public:
  /// `file` is the program's /proc/self/mem.
  ProgramMemory(Card& card, Descriptor file) : card_(card), file_(std::move(file)), space_(card.driver) {}
  ~ProgramMemory() override;

  AddressSpace& space() { return space_; }
  /// The range has just been pinned.
  void back(VirtualAddress address, std::uint64_t length);
  /// Whether the adapter has written to it since the last call.
  bool take_written() { return std::exchange(written_, false); }

 private:
  void read(std::uint64_t place, Bytes into) override;
  void write(std::uint64_t place, ConstBytes data) override;

  Card& card_;
  Descriptor file_;
  AddressSpace space_;
  Mappings backed_;
  bool written_ = false;
};

}  // namespace hcasim::exec
