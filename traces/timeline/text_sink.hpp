#pragma once

#include <algorithm>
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
  template <int Base = 10>
  [[gnu::flatten]] TextCursor& number(std::integral auto value) {
    constexpr int longest = 65;
    at_ = std::to_chars(at_, at_ + longest, value, Base).ptr;
    return *this;
  }
  /// `value`, which is not negative, divided by ten to the power of `Decimals`.
  template <int Decimals>
  TextCursor& fixed(std::int64_t value) {
    std::uint64_t unit = 1;
    for (int i = 0; i < Decimals; ++i) unit *= 10;
    const auto whole = static_cast<std::uint64_t>(value);
    number(whole / unit);
    *at_ = '.';
    auto fraction = static_cast<std::uint32_t>(whole % unit);
    for (int i = Decimals; i > 0; --i, fraction /= 10) at_[i] = static_cast<char>('0' + fraction % 10);
    at_ += Decimals + 1;
    return *this;
  }

  char* position() const { return at_; }

 private:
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
