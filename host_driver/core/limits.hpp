#pragma once

#include <string_view>

namespace hcasim {

// What the driver tells `Probe::note_limit` when it runs out of something. Each names its parameter.

inline constexpr std::string_view process_memory_ran_out =
    "the pages that processes may have (half of host.memory) ran out";
inline constexpr std::string_view driver_memory_ran_out =
    "the pages that the driver may have for ICM, rings and buffers (half of host.memory) ran out";
inline constexpr std::string_view lock_limit_reached =
    "the memory that a process may pin (os.lock_limit) ran out";
inline constexpr std::string_view mpt_ran_out =
    "the MPT (tpt.mpt_entries) had no free entry for a region or window";
inline constexpr std::string_view mtt_ran_out =
    "the MTT (tpt.mtt_segments) had no free range that was large enough";

}  // namespace hcasim
