#pragma once

#include <cstdint>
#include <string_view>
#include <vector>

#include "traces/event.hpp"
#include "traces/formats/strace/calls.hpp"

namespace hcasim::traces {

/// What one call of io_submit got the kernel to accept.
struct AioBatch {
  struct Transfer {
    Event io;
    std::string_view descriptor;
  };

  std::vector<Transfer> transfers;
  std::uint64_t other_requests = 0;  ///< Flushes and polls.
  std::uint64_t unseen = 0;  ///< strace prints only the start of a long array, and none with `-e raw=`.
};

/// Throws BadRecord.
AioBatch read_aio_batch(const SystemCall& submit);

}  // namespace hcasim::traces
