// SPDX-License-Identifier: MIT
// What the device inside QEMU and the simulation say to each other. A guest stands still from each request
// until its reply. Times are nanoseconds of the guest's clock, which is the simulation's.
#pragma once

#include <stdint.h>  // NOLINT(modernize-deprecated-headers): C includes this file too

enum GuestStop {  // NOLINT(performance-enum-size): C cannot say otherwise
  guest_reached_limit,
  guest_reads,
  guest_writes,
  guest_wrote_to_us,           ///< It has used the folder that holds its output.
  guest_wants_current_folder,  ///< It is about to use the folder that all guests can write to.
};

struct GuestRequest {
  int64_t time;
  /// When it will next execute an instruction, unless it is interrupted. That is `time` if it is not idle.
  int64_t idle_until;
  enum GuestStop stop;
  // Of a read or a write.
  uint32_t bar;  ///< 0, 1 and 2 for BAR 0, 2 and 4.
  uint32_t offset;
  uint32_t size;
  uint8_t data[8];  // NOLINT(modernize-avoid-c-arrays)
};

struct GuestReply {
  int64_t resume;   ///< Its clock jumps to this.
  int64_t limit;    ///< It stops again then at the latest.
  uint8_t data[8];  // NOLINT(modernize-avoid-c-arrays)
  uint32_t interrupt;
};
