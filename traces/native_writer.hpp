#pragma once

#include <string_view>

#include "base/output_file.hpp"
#include "traces/event.hpp"

namespace hcasim {

/// Writes the native format of docs/native-format.md. The caller commits the file.
class NativeWriter {
 public:
  /// `preset` and `pace` become the defaults for `--as` and `--pace`.
  NativeWriter(OutputFile& file, std::string_view preset, std::string_view pace);

  /// A remark that `inspect` shows, such as what the recording leaves out. It may come at any point.
  void note(std::string_view text);
  /// Times may start anywhere, and streams and processes may have any numbers.
  void write(const Event& event);

 private:
  OutputFile& file_;
};

}  // namespace hcasim
