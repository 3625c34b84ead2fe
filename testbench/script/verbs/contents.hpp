#pragma once

#include <bitset>
#include <string>
#include <vector>

#include "testbench/script/verbs/stage.hpp"

namespace hcasim::script {

/// What a buffer holds, in brief.
struct Contents {
  struct Run {
    std::uint8_t byte = 0;
    std::uint64_t length = 0;
  };

  bool mapped = true;
  std::bitset<256> values;
  /// The first few stretches of equal bytes.
  std::vector<Run> runs;
  bool more_runs = false;

  /// "8 KiB of 1", or "4 KiB of 1, then 4 KiB of 0".
  std::string text() const;
};

/// Looks at the memory, which takes no time and faults in no page.
Contents contents_of(const Stage& stage, const Memory& memory);

}  // namespace hcasim::script
