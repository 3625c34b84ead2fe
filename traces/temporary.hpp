#pragma once

#include <string>

namespace hcasim {

/// TMPDIR, or else /tmp.
std::string temporary_folder();

/// "cannot ACTION in FOLDER ...", with the reason in errno.
std::string temporary_failure(const std::string& action);

/// The descriptor of a new temporary file that no kill can leave behind. Negative, with errno set, on
/// failure.
int open_nameless_file();

/// A new folder that only this user may enter. It goes with this object, and so does all that it holds.
class PrivateFolder {
 public:
  /// `purpose` is one word, for its name and for the InputError.
  explicit PrivateFolder(const std::string& purpose, const std::string& parent = temporary_folder());
  ~PrivateFolder();
  PrivateFolder(const PrivateFolder&) = delete;
  PrivateFolder& operator=(const PrivateFolder&) = delete;

  /// Absolute.
  const std::string& path() const { return path_; }

 private:
  std::string path_;
};

}  // namespace hcasim
