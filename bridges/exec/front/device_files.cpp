// UCX uses a device only if its file in /dev/infiniband is a character device that may be read and written.
// It never opens the file, so /dev/null answers for it.

#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

#include <string_view>

#include "bridges/exec/front/context.hpp"

namespace hcasim::exec {
namespace {

const char* file_that_answers_for(const char* path) {
  return std::string_view(path).starts_with("/dev/infiniband/uverbs") ? "/dev/null" : path;
}

}  // namespace

// NOLINTBEGIN(readability-inconsistent-declaration-parameter-name): libc's names are reserved
HCASIM_VERB int access(const char* path, int mode) noexcept {
  return ::faccessat(AT_FDCWD, file_that_answers_for(path), mode, 0);
}

HCASIM_VERB int stat(const char* path, struct ::stat* facts) noexcept {
  return ::fstatat(AT_FDCWD, file_that_answers_for(path), facts, 0);
}
// NOLINTEND(readability-inconsistent-declaration-parameter-name)

/// This is `stat` in programs that were built for a glibc before 2.33, as conda-forge's are.
// NOLINTNEXTLINE(bugprone-reserved-identifier, readability-identifier-naming): libc's name
HCASIM_VERB int __xstat(int /*version*/, const char* path, struct ::stat* facts) noexcept {
  return stat(path, facts);
}

}  // namespace hcasim::exec
