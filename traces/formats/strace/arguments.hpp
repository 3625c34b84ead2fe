#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>

// strace's notation for arguments, and for the structures and arrays among them.

namespace hcasim::traces {

/// Removes the next argument, member or element from `list`, and returns it. Commas and brackets within
/// strings, structures, arrays and the paths of `-y` end nothing. After the last, `list` is empty.
std::string_view take_argument(std::string_view& list);
std::string_view nth_argument(std::string_view list, int index);

/// What stands within the braces or brackets that start `value`; empty if it starts with neither.
inline std::string_view members_of(std::string_view value) {
  return value.starts_with('{') || value.starts_with('[') ? value.substr(1) : std::string_view{};
}

/// A number in any of the styles of `-X`: "4", "0x4" or "0x4 /* MADV_DONTNEED */".
std::optional<std::uint64_t> to_strace_number(std::string_view value);

/// "3", "0x3", or with `-y`, "3</the/path>".
struct Descriptor {
  explicit Descriptor(std::string_view value);

  std::optional<std::uint64_t> number;
  std::string path;  ///< As the file is really called; empty without `-y`.
};

}  // namespace hcasim::traces
