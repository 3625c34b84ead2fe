#pragma once

#include <memory>
#include <string>
#include <string_view>

// The one place where bytes become text. ICU does the work, and encodings go by its names.

struct UConverter;

namespace hcasim {

inline constexpr std::string_view utf8_encoding = "UTF-8";

/// The encoding of a file that starts with `bytes`, which end with a whole character: a form of Unicode, with
/// or without a BOM, or Windows-1252.
std::string encoding_of(std::string_view bytes);

/// Each undoes the other: a BOM and the line ends are kept. Bytes that mean nothing become U+FFFD.
std::string to_utf8(std::string_view bytes, std::string_view encoding);
std::string from_utf8(std::string_view text, std::string_view encoding);

/// Turns a file into UTF-8 block by block. A character may straddle two blocks.
class TextDecoder {
 public:
  explicit TextDecoder(std::string_view encoding);

  void append(std::string_view block, std::string& text);

 private:
  std::unique_ptr<UConverter, void (*)(UConverter*)> converter_;  ///< Null for UTF-8, which is left as it is.
};

}  // namespace hcasim
