#pragma once

#include <array>
#include <boost/endian/conversion.hpp>
#include <cstddef>
#include <cstdint>

#include "base/memory_types.hpp"

// Everything that crosses the bus is big-endian. A structure states its layout once, in a static `layout`
// function, and `encode` and `decode` both follow that.

namespace hcasim {

inline std::uint32_t load_be32(ConstBytes bytes, std::size_t offset = 0) {
  return boost::endian::load_big_u32(reinterpret_cast<const unsigned char*>(bytes.data()) + offset);
}
inline std::uint64_t load_be64(ConstBytes bytes, std::size_t offset = 0) {
  return boost::endian::load_big_u64(reinterpret_cast<const unsigned char*>(bytes.data()) + offset);
}
inline void store_be32(Bytes bytes, std::size_t offset, std::uint32_t value) {
  boost::endian::store_big_u32(reinterpret_cast<unsigned char*>(bytes.data()) + offset, value);
}
inline void store_be64(Bytes bytes, std::size_t offset, std::uint64_t value) {
  boost::endian::store_big_u64(reinterpret_cast<unsigned char*>(bytes.data()) + offset, value);
}

inline std::array<std::byte, 4> be32(std::uint32_t value) {
  std::array<std::byte, 4> bytes{};
  store_be32(bytes, 0, value);
  return bytes;
}
inline std::array<std::byte, 8> be64(std::uint64_t value) {
  std::array<std::byte, 8> bytes{};
  store_be64(bytes, 0, value);
  return bytes;
}

namespace layout_detail {

template <typename Field>
concept Wrapped = requires(Field field) { field.value; };

template <typename Field>
constexpr std::uint64_t to_raw(Field field) {
  if constexpr (Wrapped<Field>) {
    return field.value;
  } else {
    return static_cast<std::uint64_t>(field);
  }
}

template <typename Field>
constexpr Field from_raw(std::uint64_t raw) {
  if constexpr (Wrapped<Field>) {
    return Field{static_cast<decltype(Field::value)>(raw)};
  } else {
    return static_cast<Field>(raw);
  }
}

constexpr std::uint32_t mask(unsigned high, unsigned low) {
  return (~std::uint32_t{0} >> (31 - high + low)) << low;
}

/// What the two directions share. `bits` names a field by the offset of its 32-bit word and its bit range.
template <typename Codec>
struct Fields {
  void bit(std::size_t word, unsigned position, auto& field) { self().bits(word, position, position, field); }
  void word(std::size_t offset, auto& field) { self().bits(offset, 31, 0, field); }
  /// A bit range within the byte at `offset`.
  void byte(std::size_t offset, unsigned high, unsigned low, auto& field) {
    const auto shift = static_cast<unsigned>(24 - 8 * (offset % 4));
    self().bits(offset - offset % 4, high + shift, low + shift, field);
  }
  void byte(std::size_t offset, auto& field) { byte(offset, 7, 0, field); }
  Codec& self() { return static_cast<Codec&>(*this); }
};

template <std::size_t Size>
struct Encoder : Fields<Encoder<Size>> {
  void bits(std::size_t word, unsigned high, unsigned low, auto field) {
    words[word / 4] |= static_cast<std::uint32_t>(to_raw(field) << low) & mask(high, low);
  }
  /// A field whose low bits are left out, as in an aligned address.
  void aligned(std::size_t word, unsigned low, auto field) { bits(word, 31, low, to_raw(field) >> low); }
  void quad(std::size_t offset, auto field, std::uint64_t used = ~std::uint64_t{0}) {
    bits(offset, 31, 0, (to_raw(field) & used) >> 32);
    bits(offset + 4, 31, 0, to_raw(field) & used);
  }
  /// Bits that software sets and that nothing reads back.
  void constant(std::size_t word, std::uint32_t value) { words[word / 4] |= value; }

  std::array<std::uint32_t, Size / 4> words{};
};

struct Decoder : Fields<Decoder> {
  template <typename Field>
  void bits(std::size_t word, unsigned high, unsigned low, Field& field) const {
    field = from_raw<Field>((load_be32(bytes, word) & mask(high, low)) >> low);
  }
  template <typename Field>
  void aligned(std::size_t word, unsigned low, Field& field) const {
    field = from_raw<Field>(load_be32(bytes, word) & mask(31, low));
  }
  template <typename Field>
  void quad(std::size_t offset, Field& field, std::uint64_t used = ~std::uint64_t{0}) const {
    field = from_raw<Field>(load_be64(bytes, offset) & used);
  }
  void constant(std::size_t /*word*/, std::uint32_t /*value*/) const {}

  ConstBytes bytes;
};

}  // namespace layout_detail

template <typename Structure>
using Encoded = std::array<std::byte, Structure::size>;

/// Writes `Structure::size` bytes. `variant` is for layouts that differ between chips.
template <typename Structure>
[[gnu::flatten]] void encode_into(Bytes bytes, const Structure& structure, auto... variant) {
  layout_detail::Encoder<Structure::size> encoder;
  Structure::layout(encoder, structure, variant...);
#pragma GCC unroll 16
  for (std::size_t i = 0; i < encoder.words.size(); ++i) store_be32(bytes, 4 * i, encoder.words[i]);
}

template <typename Structure>
Encoded<Structure> encode(const Structure& structure, auto... variant) {
  Encoded<Structure> bytes;
  encode_into(bytes, structure, variant...);
  return bytes;
}

/// `bytes` must hold at least `Structure::size`.
template <typename Structure>
[[gnu::flatten]] void decode_into(Structure& structure, ConstBytes bytes, auto... variant) {
  layout_detail::Decoder decoder{{}, bytes};
  Structure::layout(decoder, structure, variant...);
}

template <typename Structure>
[[gnu::flatten]] Structure decode(ConstBytes bytes, auto... variant) {
  Structure structure;
  decode_into(structure, bytes, variant...);
  return structure;
}

}  // namespace hcasim
