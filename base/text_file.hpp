#pragma once

#include <string>

namespace hcasim {

/// Reads a small file (a config, table or script) as UTF-8 with LF line ends, however it was saved:
/// with a BOM, as UTF-16 or Latin-1, or with CRLF or CR. Throws InputError, also past 16 MiB.
std::string read_text_file(const std::string& path);

/// The same conversion for bytes already in memory.
std::string decode_text(std::string bytes);

}  // namespace hcasim
