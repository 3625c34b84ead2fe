#pragma once

#include <cstdint>

#include "firmware_cmds/abi/opcodes.hpp"

namespace hcasim {

/// Whether a command may name this EQ or SRQ. The lowest numbers are firmware's own.
constexpr Status check_queue_number(std::uint32_t number, unsigned log_reserved, unsigned log_count) {
  if (number >> log_count != 0) return Status::bad_index;
  return number >> log_reserved == 0 ? Status::bad_resource : Status::ok;
}

/// QP and CQ numbers have 24 bits. The low ones are the index in the table, and software may change the rest
/// each time that it uses the index again.
constexpr std::uint32_t queue_index(std::uint32_t number, unsigned log_count) {
  return number & ((1U << log_count) - 1);
}

constexpr Status check_tagged_number(std::uint32_t number, unsigned log_reserved, unsigned log_count) {
  if (number >> 24 != 0) return Status::bad_index;
  return check_queue_number(queue_index(number, log_count), log_reserved, log_count);
}

}  // namespace hcasim
