#pragma once

#include <algorithm>
#include <cstdint>
#include <tlm>
#include <vector>

#include "base/memory_types.hpp"

namespace hcasim {

/// Bytes of a transaction that lie side by side in a BAR.
struct BarPiece {
  std::uint64_t offset = 0;  ///< From the transaction's address.
  Bytes data;
};

/// A width of 0 is what an initiator leaves there if it knows nothing of streaming.
inline std::size_t beat_length(const tlm::tlm_generic_payload& payload) {
  const unsigned width = payload.get_streaming_width();
  return width == 0 ? payload.get_data_length() : std::min(width, payload.get_data_length());
}

inline bool is_one_piece(const tlm::tlm_generic_payload& payload) {
  return payload.get_byte_enable_ptr() == nullptr && beat_length(payload) == payload.get_data_length();
}

/// The runs of enabled bytes, beat after beat. Each beat starts at the same address.
std::vector<BarPiece> pieces_of(const tlm::tlm_generic_payload& payload);

}  // namespace hcasim
