#pragma once

#include <string_view>

#include "base/output_file.hpp"
#include "traces/event.hpp"

namespace hcasim {

/// Writes the native format of docs/native-format.md. The caller commits the file.
class NativeWriter {
 public:
  /// `preset` and `pace` become the defaults for `--as` and `--pace`.
  /// With a `world_size` it writes version 2. Version 1 leaves out peers, empty messages and collectives.
  NativeWriter(OutputFile& file, std::string_view preset, std::string_view pace,
               std::uint32_t world_size = 0);

  /// A remark that `inspect` shows, such as what the recording leaves out. It may come at any point.
  void note(std::string_view text);
  /// In version 2: why the events do not pair up as the program's calls did.
  void unpaired(std::string_view reason);
  /// Times may start anywhere, and streams may have any numbers. In version 2 a process's number is its rank,
  /// or at least the world's size if it has none.
  void write(const Event& event);

 private:
  OutputFile& file_;
  Members world_;
};

}  // namespace hcasim
