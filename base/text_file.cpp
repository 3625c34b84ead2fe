#include "base/text_file.hpp"

#include <fmt/core.h>

#include <array>
#include <boost/locale/encoding_utf.hpp>
#include <cerrno>
#include <cstdio>
#include <cstring>
#include <memory>

#include "base/error.hpp"
#include "base/units.hpp"

namespace hcasim {
namespace {

using boost::locale::conv::utf_to_utf;

constexpr std::uint64_t max_text_file = 16 * mib;

/// Text of one or two bytes a character, as UTF-8.
std::string widen(std::string_view bytes, std::size_t width, bool big_endian) {
  std::u16string units;
  for (std::size_t i = 0; i + width <= bytes.size(); i += width) {
    const unsigned first = static_cast<unsigned char>(bytes[i]);
    const unsigned second = width == 2 ? static_cast<unsigned char>(bytes[i + 1]) : 0;
    units += static_cast<char16_t>(big_endian ? first << 8 | second : second << 8 | first);
  }
  return utf_to_utf<char>(units);
}

std::string as_utf8(std::string bytes) {
  if (bytes.size() >= 2) {
    if (bytes.starts_with("\xFF\xFE") || (bytes[0] != 0 && bytes[1] == 0)) return widen(bytes, 2, false);
    if (bytes.starts_with("\xFE\xFF") || (bytes[0] == 0 && bytes[1] != 0)) return widen(bytes, 2, true);
  }
  const bool valid = utf_to_utf<char>(bytes).size() == bytes.size();
  return valid ? bytes : widen(bytes, 1, false);
}

}  // namespace

std::string decode_text(std::string bytes) {
  const std::string utf8 = as_utf8(std::move(bytes));
  std::string text;
  text.reserve(utf8.size());
  for (std::size_t i = utf8.starts_with("\xEF\xBB\xBF") ? 3 : 0; i < utf8.size(); ++i) {
    if (utf8[i] == '\r' && utf8[i + 1] == '\n') continue;
    text += utf8[i] == '\r' ? '\n' : utf8[i];
  }
  return text;
}

std::string read_text_file(const std::string& path) {
  const auto close = [](std::FILE* open) { std::fclose(open); };
  const std::unique_ptr<std::FILE, decltype(close)> file(std::fopen(path.c_str(), "rb"), close);
  if (!file) throw InputError({path}, fmt::format("cannot open: {}", std::strerror(errno)));

  std::string bytes;
  std::array<char, 16 * kib> block{};
  while (const std::size_t count = std::fread(block.data(), 1, block.size(), file.get())) {
    bytes.append(block.data(), count);
    if (bytes.size() > max_text_file) throw InputError({path}, "the file is larger than the limit of 16 MiB");
  }
  if (std::ferror(file.get()) != 0) {
    throw InputError({path}, fmt::format("cannot read: {}", std::strerror(errno)));
  }
  return decode_text(std::move(bytes));
}

}  // namespace hcasim
