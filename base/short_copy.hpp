#pragma once

#include <cstring>

#include "base/memory_types.hpp"

namespace hcasim {

/// Copies from `Width` to twice `Width` bytes, as two moves that may overlap.
template <std::size_t Width>
[[gnu::always_inline]] inline void copy_both_ends(std::byte* to, ConstBytes from) {
  std::memcpy(to, from.data(), Width);
  std::memcpy(to + from.size() - Width, from.data() + from.size() - Width, Width);
}

/// memcpy for the per-I/O path, where nearly every copy is a word or a descriptor and the call costs more
/// than the bytes.
[[gnu::always_inline]] inline void short_copy(std::byte* to, ConstBytes from) {
  if (from.size() - 8 <= 8) return copy_both_ends<8>(to, from);
  if (from.size() - 16 <= 16) return copy_both_ends<16>(to, from);
  if (from.size() - 32 <= 32) return copy_both_ends<32>(to, from);
  if (from.size() - 4 <= 4) return copy_both_ends<4>(to, from);
  if (from.size() - 2 <= 2) return copy_both_ends<2>(to, from);
  if (from.size() == 1) return void(*to = from.front());
  std::memcpy(to, from.data(), from.size());
}

}  // namespace hcasim
