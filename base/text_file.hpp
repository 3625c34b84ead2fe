#pragma once

#include <string>
#include <string_view>

namespace hcasim {

/// Reads a small file (a config, table or script) as UTF-8 with LF line ends, however it was saved:
/// with a BOM, as UTF-16 or Windows-1252, or with CRLF or CR. Throws InputError, also past 16 MiB.
std::string read_text_file(const std::string& path);

/// Its two steps: the file's bytes as they are, and their conversion.
std::string read_small_file(const std::string& path);
std::string decode_text(std::string_view bytes);

}  // namespace hcasim
