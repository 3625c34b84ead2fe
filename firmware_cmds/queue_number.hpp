#pragma once

#include <cstdint>

#include "firmware_cmds/abi/opcodes.hpp"

namespace hcasim {

/// Whether a command may name this EQ, CQ, SRQ or QP. The lowest numbers are firmware's own.
constexpr Status check_queue_number(std::uint32_t number, unsigned log_reserved, unsigned log_count) {
  if (number >> log_count != 0) return Status::bad_index;
  return number >> log_reserved == 0 ? Status::bad_resource : Status::ok;
}

}  // namespace hcasim
