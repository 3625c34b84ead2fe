#pragma once

#include <cstring>

#include "base/memory_types.hpp"

namespace hcasim {

/// memcpy for the per-I/O path, where nearly every copy is a word or a descriptor and the call costs more
/// than the bytes.
[[gnu::always_inline]] inline void short_copy(std::byte* to, ConstBytes from) {
  const auto from_both_ends = [&](std::size_t width) {
    std::memcpy(to, from.data(), width);
    std::memcpy(to + from.size() - width, from.data() + from.size() - width, width);
  };
  if (from.size() - 8 <= 8) return from_both_ends(8);
  if (from.size() - 16 <= 16) return from_both_ends(16);
  if (from.size() - 32 <= 32) return from_both_ends(32);
  if (from.size() == 1) return void(*to = from.front());
  std::memcpy(to, from.data(), from.size());
}

}  // namespace hcasim
