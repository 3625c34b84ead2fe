#pragma once

#include <cstddef>
#include <cstdint>

#include "base/units.hpp"

namespace hcasim {

inline constexpr std::size_t max_trace_line = 4 * mib;
inline constexpr std::size_t max_trace_files = 1000;
inline constexpr std::size_t max_trace_streams = 250'000;
inline constexpr std::uint64_t max_spooled_bytes = 16 * gib;
/// What zstd may keep of earlier data, as with `--long=29`.
inline constexpr std::uint64_t max_zstd_window = 512 * mib;
inline constexpr std::size_t max_trace_notes = 100;
inline constexpr std::size_t max_note_length = 1000;
/// The largest range that is mapped or registered: a whole 57-bit address space.
inline constexpr std::uint64_t max_range_size = std::uint64_t{1} << 57;
/// A record may be this many records away from its place in time. Merged files share the allowance.
inline constexpr std::size_t reorder_window = 32'768;
/// The most records that are read ahead to sort a file that lists rank after rank. Likewise shared.
inline constexpr std::size_t widest_reorder_window = 2'000'000;
/// The most records that wait for a receive or collective before them to complete. Likewise shared.
inline constexpr std::size_t max_held_records = 1'000'000;
inline constexpr std::uint32_t max_ranks = 1 << 21;
/// Of a collective whose messages are worked out. An alltoall joins every pair.
inline constexpr std::uint32_t max_talking_members = 4096;

}  // namespace hcasim
