#pragma once

#include <cstddef>
#include <cstdint>

#include "base/units.hpp"

namespace hcasim {

inline constexpr std::size_t max_trace_line = 4 * mib;
inline constexpr std::size_t max_trace_files = 1000;
inline constexpr std::size_t max_trace_streams = 250'000;
inline constexpr std::uint64_t max_spooled_bytes = 16 * gib;
/// What a decompressor may keep of earlier data. `xz -9` needs 65 MiB.
inline constexpr std::uint64_t max_decoder_memory = 512 * mib;
inline constexpr std::size_t max_trace_notes = 100;
inline constexpr std::size_t max_note_length = 1000;
/// The largest range that is mapped or registered: a whole 57-bit address space.
inline constexpr std::uint64_t max_range_size = std::uint64_t{1} << 57;
/// A record may be this many records away from its place in time. Merged files share the allowance.
inline constexpr std::size_t reorder_window = 32'768;

}  // namespace hcasim
