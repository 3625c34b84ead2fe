#pragma once

#include <algorithm>
#include <array>
#include <charconv>
#include <string>
#include <string_view>
#include <vector>

#include "base/output_file.hpp"
#include "base/short_copy.hpp"
#include "base/units.hpp"

namespace hcasim {

/// A position in a buffer that is known to have room. A timeline has a hundred numbers for each I/O, and
/// fmt would take longer over them than the simulation does.
class TextCursor {
 public:
  explicit TextCursor(char* at) : at_(at) {}

  [[gnu::always_inline]] TextCursor& text(std::string_view piece) {
    short_copy(reinterpret_cast<std::byte*>(at_), std::as_bytes(std::span(piece)));
    at_ += piece.size();
    return *this;
  }
  [[gnu::always_inline]] TextCursor& number(std::integral auto value) {
    const auto whole = static_cast<std::uint64_t>(value);
    if (whole < thousand) return leading_group(whole);
    if (whole < thousand * thousand) return leading_group(whole / thousand).group(whole % thousand);
    if (whole >= thousand * thousand * thousand) return in_base(value, 10);  // Or negative.
    const auto rest = static_cast<std::uint32_t>(whole);
    return leading_group(rest / thousand / thousand).group(rest / thousand % thousand).group(rest % thousand);
  }
  TextCursor& in_base(std::integral auto value, int base) {
    constexpr int longest = 65;
    at_ = std::to_chars(at_, at_ + longest, value, base).ptr;
    return *this;
  }
  /// `value`, which is not negative, divided by 1,000 to the power of `Groups`.
  template <int Groups>
  [[gnu::always_inline]] TextCursor& fixed(std::int64_t value) {
    const auto whole = static_cast<std::uint64_t>(value);
    if constexpr (Groups == 0) {
      return number(whole).text(".");
    } else {
      return fixed<Groups - 1>(static_cast<std::int64_t>(whole / thousand)).group(whole % thousand);
    }
  }

  char* position() const { return at_; }

 private:
  static constexpr std::uint32_t thousand = 1000;
  /// "000" to "999", each in four bytes so that it moves in one piece, and padding after the last.
  static constexpr std::array<char, std::size_t{4} * (thousand + 1)> groups = [] {
    std::array<char, std::size_t{4} * (thousand + 1)> digits{};
    for (std::size_t n = 0; n < thousand; ++n) {
      digits[4 * n] = static_cast<char>('0' + n / 100);
      digits[4 * n + 1] = static_cast<char>('0' + n / 10 % 10);
      digits[4 * n + 2] = static_cast<char>('0' + n % 10);
    }
    return digits;
  }();

  [[gnu::always_inline]] TextCursor& group(std::size_t value, std::size_t skipped = 0) {
    std::memcpy(at_, &groups[4 * value + skipped], 4);
    at_ += 3 - skipped;
    return *this;
  }
  [[gnu::always_inline]] TextCursor& leading_group(std::size_t value) {
    return group(value, (value < 100 ? 1 : 0) + (value < 10 ? 1 : 0));
  }

  char* at_;
};

/// An OutputFile that is written a record at a time, through a cursor.
class TextSink {
 public:
  explicit TextSink(const std::string& path) : file_(path) {}

  /// Makes room for a record: `strings` bytes of variable text, and `record_room` of numbers and punctuation.
  TextCursor begin(std::size_t strings = 0) {
    if (used_ + strings + record_room > buffer_.size()) [[unlikely]] {
      flush();
      buffer_.resize(std::max(buffer_.size(), strings + record_room));
    }
    return TextCursor(buffer_.data() + used_);
  }
  void end(const TextCursor& cursor) { used_ = static_cast<std::size_t>(cursor.position() - buffer_.data()); }
  void write(std::string_view text) { end(begin(text.size()).text(text)); }

  void flush() {
    file_.write({buffer_.data(), used_});
    file_.flush();
    used_ = 0;
  }
  void commit() {
    flush();
    file_.commit();
  }

 private:
  static constexpr std::size_t record_room = kib;

  OutputFile file_;
  std::vector<char> buffer_ = std::vector<char>(128 * kib);
  std::size_t used_ = 0;
};

}  // namespace hcasim
