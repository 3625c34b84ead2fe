#include "base/text_file.hpp"

#include <fmt/core.h>

#include <array>
#include <cerrno>
#include <cstdio>
#include <cstring>
#include <memory>

#include "base/encoding.hpp"
#include "base/error.hpp"
#include "base/units.hpp"

namespace hcasim {
namespace {

constexpr std::uint64_t max_text_file = 16 * mib;

}  // namespace

std::string decode_text(std::string_view bytes) {
  const std::string utf8 = to_utf8(bytes, encoding_of(bytes));
  std::string text;
  text.reserve(utf8.size());
  for (std::size_t i = utf8.starts_with("\xEF\xBB\xBF") ? 3 : 0; i < utf8.size(); ++i) {
    if (utf8[i] == '\r' && utf8[i + 1] == '\n') continue;
    text += utf8[i] == '\r' ? '\n' : utf8[i];
  }
  return text;
}

std::string read_small_file(const std::string& path) {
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
  return bytes;
}

std::string read_text_file(const std::string& path) { return decode_text(read_small_file(path)); }

}  // namespace hcasim
