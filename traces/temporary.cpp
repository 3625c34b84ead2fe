#include "traces/temporary.hpp"

#include <fcntl.h>
#include <fmt/core.h>
#include <unistd.h>

#include <cerrno>
#include <cstdlib>
#include <cstring>
#include <filesystem>

#include "base/error.hpp"

namespace hcasim {

std::string temporary_folder() {
  const char* folder = std::getenv("TMPDIR");
  return folder != nullptr && *folder != '\0' ? folder : "/tmp";
}

std::string temporary_failure(const std::string& action) {
  const std::string reason = std::strerror(errno);
  return fmt::format("cannot {} in {} (TMPDIR names the folder): {}", action, temporary_folder(), reason);
}

int open_nameless_file() {
  int descriptor = ::open(temporary_folder().c_str(), O_TMPFILE | O_RDWR | O_CLOEXEC, 0600);
  if (descriptor >= 0) return descriptor;
  // Not every file system has O_TMPFILE.
  std::string path = temporary_folder() + "/hcasim-XXXXXX";
  descriptor = ::mkostemp(path.data(), O_CLOEXEC);
  if (descriptor >= 0) ::unlink(path.c_str());
  return descriptor;
}

PrivateFolder::PrivateFolder(const std::string& purpose, const std::string& parent)
    : path_(std::filesystem::absolute(parent) / fmt::format("hcasim-{}-XXXXXX", purpose)) {
  if (::mkdtemp(path_.data()) != nullptr) return;
  const std::string reason = std::strerror(errno);
  throw InputError(
      {parent}, fmt::format("cannot make a folder for {}: {}; set TMPDIR to another place", purpose, reason));
}

PrivateFolder::~PrivateFolder() {
  std::error_code ignored;
  std::filesystem::remove_all(path_, ignored);
}

}  // namespace hcasim
