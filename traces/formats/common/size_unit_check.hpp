#pragma once

#include <cstdint>
#include <string>

#include "traces/reading/sink.hpp"

namespace hcasim::traces {

/// Bare columns of numbers do not say whether their sizes are bytes or sectors. This warns if the first sizes
/// of a file look like the unit that they are not read in.
class SizeUnitCheck {
 public:
  /// Sizes that are read as sectors. `--sector-size` settles that.
  static SizeUnitCheck of_sectors(Sink& sink);
  /// Sizes that are read as bytes. `advice` says how to settle that.
  static SizeUnitCheck of_bytes(Sink& sink, std::string advice);

  /// A size as the file has it.
  void add(std::uint64_t size) {
    if (!judged_ && size > 0) sample(size);
  }
  /// The file has ended.
  void finish();

 private:
  SizeUnitCheck(Sink& sink, bool in_sectors, std::string warning);
  void sample(std::uint64_t size);

  Sink* sink_;
  bool in_sectors_;
  std::string warning_;
  std::uint32_t sampled_ = 0;
  std::uint32_t suspects_ = 0;
  bool judged_;
};

}  // namespace hcasim::traces
