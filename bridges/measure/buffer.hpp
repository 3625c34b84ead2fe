#pragma once

#include <cstdint>

#include "bridges/measure/device.hpp"

namespace hcasim::measure {

enum class Pages : std::uint8_t { small, huge };
inline constexpr std::uint64_t huge_page_size = 2 << 20;

/// Memory that starts on a page, and whose pages are all present.
class Buffer {
 public:
  /// Throws Lacking if the host has no such memory.
  explicit Buffer(std::uint64_t size, Pages pages = Pages::small);
  ~Buffer();
  Buffer(const Buffer&) = delete;
  Buffer& operator=(const Buffer&) = delete;

  std::uint8_t* bytes() const { return bytes_; }
  std::uint64_t address() const { return reinterpret_cast<std::uintptr_t>(bytes_); }
  /// For local and remote reads and writes, and `further_rights`.
  Owned<ibv_mr> register_in(const Device& device, int further_rights = 0) const;

 private:
  std::uint8_t* bytes_ = nullptr;
  std::uint64_t size_;
  std::uint64_t mapped_;
};

}  // namespace hcasim::measure
