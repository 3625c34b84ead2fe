#pragma once

#include <utility>

#include "bridges/descriptor.hpp"
#include "bridges/exec/server/card.hpp"
#include "bridges/exec/server/unmap_watch.hpp"
#include "host_driver/os/address_space.hpp"

namespace hcasim::exec {

/// A program's memory as its node sees it: each page that has been registered has a frame, whose bytes are
/// the program's own.
class ProgramMemory : private PageBacking {
 public:
  /// `file` is the program's /proc/self/mem.
  ProgramMemory(Card& card, std::int32_t process, Descriptor file, std::shared_ptr<UnmapWatch> watch)
      : card_(card),
        process_(process),
        file_(std::move(file)),
        watch_(std::move(watch)),
        space_(card.driver) {}
  ~ProgramMemory() override;

  AddressSpace& space() { return space_; }
  const std::shared_ptr<UnmapWatch>& watch() const { return watch_; }
  /// The range is about to be pinned. On a thread of the node.
  Errno prepare(VirtualAddress address, std::uint64_t length);
  /// It has just been pinned.
  void back(VirtualAddress address, std::uint64_t length);
  /// The program has unmapped these pages, so their frames are its memory no more.
  void lose(PageRange range);
  /// Whether the adapter has written to it since the last call.
  bool take_written() { return std::exchange(written_, false); }

 private:
  void read(std::uint64_t place, Bytes into) override;
  void write(std::uint64_t place, ConstBytes data) override;

  Card& card_;
  std::int32_t process_;
  Descriptor file_;
  std::shared_ptr<UnmapWatch> watch_;
  AddressSpace space_;
  Mappings backed_;
  std::vector<PageRange> lost_;  ///< And still mapped in `space_`.
  bool written_ = false;
};

}  // namespace hcasim::exec
