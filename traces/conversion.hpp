#pragma once

#include <string>

#include "base/output_file.hpp"
#include "traces/trace.hpp"

namespace hcasim {

/// One trace on its way into a native file. The target is checked and opened before any of the source is
/// read.
class Conversion {
 public:
  /// Both as the user names them, with `-` for a standard stream. Throws InputError if the target cannot be
  /// written, or is one of the source's files.
  Conversion(const std::string& source, const std::string& target);

  /// The file appears only if all of `input` can be read. Throws InputError.
  TraceSummary write(const TraceInput& input);
  const std::string& path() const { return file_.path(); }

 private:
  OutputFile file_;
};

}  // namespace hcasim
