#include "base/output_file.hpp"

#include <fcntl.h>
#include <fmt/core.h>
#include <sys/stat.h>
#include <unistd.h>

#include <cerrno>
#include <charconv>
#include <cstring>
#include <filesystem>
#include <optional>
#include <random>
#include <utility>

#include "base/error.hpp"
#include "base/units.hpp"

namespace hcasim {
namespace {

constexpr mode_t new_file_mode = 0666;

/// Processes on several machines may share a folder, and so a process id would not do for the name.
std::string temporary_beside(const std::filesystem::path& target) {
  std::random_device random;
  return target.parent_path() / fmt::format(".hcasim-{:08x}{:08x}.tmp", random(), random());
}

/// 1 for /dev/stdout or /dev/fd/1, and so on.
std::optional<int> descriptor_named(std::string_view path) {
  if (path == "/dev/stdin") return STDIN_FILENO;
  if (path == "/dev/stdout") return STDOUT_FILENO;
  if (path == "/dev/stderr") return STDERR_FILENO;
  if (!path.starts_with("/dev/fd/") && !path.starts_with("/proc/self/fd/")) return std::nullopt;
  const std::string_view digits = path.substr(path.rfind('/') + 1);
  int number = 0;
  const auto [end, error] = std::from_chars(digits.data(), digits.data() + digits.size(), number);
  if (error != std::errc{} || end != digits.data() + digits.size()) return std::nullopt;
  return number;
}

}  // namespace

OutputFile::OutputFile(std::string path) : path_(std::move(path)) {
  if (path_.empty()) throw InputError({}, "the name of an output file is empty");
  // Opening such a name would give a second position in the file behind it, and whoever else writes there
  // would overwrite our text.
  if (const std::optional<int> named = descriptor_named(path_)) {
    if (::write(*named, "", 0) != 0) fail();
    descriptor_ = ::fcntl(*named, F_DUPFD_CLOEXEC, 0);
    if (descriptor_ < 0) fail();
    return;
  }
  struct stat existing{};
  const bool exists = ::stat(path_.c_str(), &existing) == 0;
  if (exists && !S_ISREG(existing.st_mode)) {
    descriptor_ = ::open(path_.c_str(), O_WRONLY | O_APPEND | O_CLOEXEC);
    if (descriptor_ < 0) fail();
    return;
  }
  if (exists ? ::access(path_.c_str(), W_OK) != 0 : errno != ENOENT) fail();

  std::error_code unresolved;
  const std::filesystem::path target =
      std::filesystem::weakly_canonical(std::filesystem::absolute(path_), unresolved);
  target_ = target;
  descriptor_ = ::open(target.parent_path().c_str(), O_TMPFILE | O_WRONLY | O_CLOEXEC, new_file_mode);
  if (descriptor_ < 0 && (errno == EOPNOTSUPP || errno == EISDIR)) {  // NFS has no unnamed files
    temporary_ = temporary_beside(target);
    descriptor_ = ::open(temporary_.c_str(), O_CREAT | O_TRUNC | O_WRONLY | O_CLOEXEC, new_file_mode);
  }
  if (descriptor_ < 0) fail();
  if (exists) ::fchmod(descriptor_, existing.st_mode & ACCESSPERMS);
}

OutputFile::~OutputFile() {
  if (descriptor_ >= 0) ::close(descriptor_);
  if (!temporary_.empty()) ::unlink(temporary_.c_str());
}

void OutputFile::write(std::string_view text) {
  constexpr std::size_t most_buffered = 64 * kib;
  if (buffer_.size() + text.size() < most_buffered) {
    buffer_ += text;
  } else {
    flush();
    write_through(text);
  }
}

void OutputFile::flush() {
  write_through(buffer_);
  buffer_.clear();
}

void OutputFile::write_through(std::string_view rest) {
  while (!rest.empty()) {
    const ssize_t written = ::write(descriptor_, rest.data(), rest.size());
    if (written < 0 && errno != EINTR) fail();
    if (written > 0) rest.remove_prefix(static_cast<std::size_t>(written));
  }
}

void OutputFile::commit() {
  flush();
  if (target_.empty()) return;
  if (temporary_.empty()) {
    temporary_ = temporary_beside(target_);
    const std::string unnamed = fmt::format("/proc/self/fd/{}", descriptor_);
    if (::linkat(AT_FDCWD, unnamed.c_str(), AT_FDCWD, temporary_.c_str(), AT_SYMLINK_FOLLOW) != 0) fail();
  }
  if (::close(std::exchange(descriptor_, -1)) != 0) fail();
  if (::rename(temporary_.c_str(), target_.c_str()) != 0) fail();
  temporary_.clear();
}

void OutputFile::fail() const {
  throw InputError({path_}, fmt::format("cannot write: {}", std::strerror(errno)));
}

}  // namespace hcasim
