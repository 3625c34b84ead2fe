#include "base/encoding.hpp"

#include <unicode/ucnv.h>
#include <unicode/ucsdet.h>
#include <unicode/unistr.h>
#include <unicode/ustring.h>

#include "base/error.hpp"

namespace hcasim {

std::string encoding_of(std::string_view bytes) {
  // ICU knows a form of Unicode by its first 30 bytes. Its other guesses go by words, which rows of numbers
  // lack, and it has this much confidence that any text with one stray NUL is UTF-16.
  constexpr std::int32_t chance = 20;
  const std::string_view start = bytes.substr(0, 32);
  UErrorCode status = U_ZERO_ERROR;
  const icu::LocalUCharsetDetectorPointer detector(ucsdet_open(&status));
  ucsdet_setText(detector.getAlias(), start.data(), static_cast<std::int32_t>(start.size()), &status);
  const UCharsetMatch* match = ucsdet_detect(detector.getAlias(), &status);
  std::string name = ucsdet_getConfidence(match, &status) > chance ? ucsdet_getName(match, &status) : "";
  if (name.starts_with("UTF-")) return name;

  status = U_ZERO_ERROR;
  u_strFromUTF8(nullptr, 0, nullptr, bytes.data(), static_cast<std::int32_t>(bytes.size()), &status);
  return status == U_INVALID_CHAR_FOUND ? "windows-1252" : std::string(utf8_encoding);
}

std::string to_utf8(std::string_view bytes, std::string_view encoding) {
  std::string text;
  icu::UnicodeString(bytes.data(), static_cast<std::int32_t>(bytes.size()), std::string(encoding).c_str())
      .toUTF8String(text);
  return text;
}

std::string from_utf8(std::string_view text, std::string_view encoding) {
  const icu::UnicodeString wide =
      icu::UnicodeString::fromUTF8({text.data(), static_cast<std::int32_t>(text.size())});
  const std::string name(encoding);
  std::string bytes(static_cast<std::size_t>(wide.extract(0, wide.length(), nullptr, 0, name.c_str())), '\0');
  wide.extract(0, wide.length(), bytes.data(), static_cast<std::uint32_t>(bytes.size()), name.c_str());
  return bytes;
}

TextDecoder::TextDecoder(std::string_view encoding) : converter_(nullptr, ucnv_close) {
  UErrorCode status = U_ZERO_ERROR;
  if (encoding != utf8_encoding) converter_.reset(ucnv_open(std::string(encoding).c_str(), &status));
  invariant(U_SUCCESS(status) != 0, "ICU has no converter for an encoding that it named");
}

void TextDecoder::append(std::string_view block, std::string& text) {
  if (!converter_) {
    text += block;
    return;
  }
  constexpr std::size_t held_from_last_block = 4;
  std::u16string units(block.size() + held_from_last_block, u'\0');
  char16_t* written = units.data();
  const char* unread = block.data();
  UErrorCode status = U_ZERO_ERROR;
  ucnv_toUnicode(converter_.get(), &written, units.data() + units.size(), &unread,
                 block.data() + block.size(), nullptr, /*flush=*/0, &status);
  invariant(U_SUCCESS(status) != 0, "ICU could not convert a block of text");
  icu::UnicodeString(units.data(), static_cast<std::int32_t>(written - units.data())).toUTF8String(text);
}

}  // namespace hcasim
