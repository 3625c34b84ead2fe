#pragma once

#include <algorithm>
#include <array>
#include <string>
#include <string_view>
#include <utility>

#include "traces/event.hpp"
#include "traces/limits.hpp"

// The words that the native format's reader and writer share.

namespace hcasim::traces {

inline constexpr std::string_view native_magic = "hcasim-trace";
/// The version that brought peers and collectives.
inline constexpr unsigned native_mpi_version = 2;
inline constexpr std::string_view a_native_size = "a size in bytes, such as 4096 or 32KiB";

/// All but collectives, and I/Os and empty messages, which are `read` or `write`.
inline constexpr std::array<std::pair<std::string_view, EventKind>, 9> native_kinds{{
    {"wait", EventKind::wait},
    {"map", EventKind::map},
    {"unmap", EventKind::unmap},
    {"remap", EventKind::remap},
    {"discard", EventKind::discard},
    {"brk", EventKind::brk},
    {"reg", EventKind::reg},
    {"dereg", EventKind::dereg},
    {"bind", EventKind::bind},
}};

inline constexpr std::array<std::pair<std::string_view, Access>, 7> native_rights{{
    {"local_read", Access::local_read},
    {"local_write", Access::local_write},
    {"remote_write", Access::remote_write},
    {"remote_read", Access::remote_read},
    {"remote_atomic", Access::remote_atomic},
    {"bind", Access::bind},
    {"on_demand", Access::on_demand},
}};

constexpr bool has_size(EventKind kind) {
  return kind != EventKind::wait && kind != EventKind::brk && kind != EventKind::dereg &&
         kind != EventKind::collective;
}

/// What a note keeps of `text`: one line of limited length, without control characters.
inline std::string as_note(std::string_view text) {
  std::string note(text.substr(0, max_note_length));
  std::replace_if(note.begin(), note.end(), [](unsigned char c) { return c < ' '; }, ' ');
  return note;
}

}  // namespace hcasim::traces
