#include "studies/sweep/lock_file.hpp"

#include <fcntl.h>
#include <fmt/core.h>
#include <unistd.h>

#include <array>
#include <cerrno>
#include <cstring>
#include <limits>

#include "base/error.hpp"

namespace hcasim {

LockFile::LockFile(const std::string& path)
    : descriptor_(::open(path.c_str(), O_RDWR | O_CREAT | O_CLOEXEC, 0666)) {
  if (descriptor_ < 0) throw InputError({path}, fmt::format("cannot write: {}", std::strerror(errno)));
}

LockFile::~LockFile() { ::close(descriptor_); }

bool LockFile::are_supported() const {
  // No lock has so high a number, and a shared one is in nobody's way.
  struct flock range{};
  range.l_type = F_RDLCK;
  range.l_whence = SEEK_SET;
  range.l_start = std::numeric_limits<std::int32_t>::max() - 1;
  range.l_len = 1;
  return ::fcntl(descriptor_, F_SETLK, &range) == 0;
}

bool LockFile::request(std::size_t number, Hold hold, bool wait) const {
  constexpr std::array<short, 3> types{F_UNLCK, F_RDLCK, F_WRLCK};
  struct flock range{};
  range.l_type = types.at(static_cast<std::size_t>(hold));
  range.l_whence = SEEK_SET;
  range.l_start = static_cast<off_t>(number);
  range.l_len = 1;
  while (::fcntl(descriptor_, wait ? F_SETLKW : F_SETLK, &range) != 0) {
    if (errno != EINTR) return errno != EAGAIN && errno != EACCES;
  }
  return true;
}

}  // namespace hcasim
