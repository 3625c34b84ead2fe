#pragma once

#include <string>
#include <string_view>

namespace hcasim {

/// A file that appears whole or not at all. Text goes to an unnamed file in the same folder, which `commit`
/// moves into place, so neither an error nor a kill leaves half a file or harms an older one.
/// Open it before the work starts: the constructor finds an unwritable path. Failures are InputErrors.
/// A device or pipe, such as /dev/stdout, is written directly.
class OutputFile {
 public:
  explicit OutputFile(std::string path);
  ~OutputFile();
  OutputFile(const OutputFile&) = delete;
  OutputFile& operator=(const OutputFile&) = delete;

  void write(std::string_view text);
  /// Finds a full disk now, for a caller that has several files to commit.
  void flush();
  void commit();

  const std::string& path() const { return path_; }

 private:
  void write_through(std::string_view rest);
  [[noreturn]] void fail() const;

  std::string path_;
  std::string target_;     ///< `path_` with links followed; empty when written directly.
  std::string temporary_;  ///< Set while a named temporary file exists.
  std::string buffer_;
  int descriptor_ = -1;
};

}  // namespace hcasim
