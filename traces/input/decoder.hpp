#pragma once

#include <cstdint>
#include <memory>
#include <span>
#include <string_view>

namespace hcasim::traces {

/// Decompresses one member of an archive; a file may hold several in a row.
class Decoder {
 public:
  enum class State : std::uint8_t { going, finished, damaged, too_large };

  Decoder() = default;
  Decoder(const Decoder&) = delete;
  Decoder& operator=(const Decoder&) = delete;
  virtual ~Decoder() = default;

  /// Takes from the front of `in` and fills the front of `out`, and shortens both by what it used.
  virtual State decode(std::span<char>& in, std::span<char>& out) = 0;
};

struct Compression {
  std::string_view name;
  std::string_view magic;
  std::unique_ptr<Decoder> (*make_decoder)();
};

/// The compression that a file starting with `head` has, or null.
const Compression* find_compression(std::string_view head);

}  // namespace hcasim::traces
