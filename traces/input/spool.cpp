#include <fcntl.h>
#include <fmt/core.h>
#include <sys/stat.h>
#include <unistd.h>

#include <cerrno>
#include <cstring>

#include "base/error.hpp"
#include "base/quantity.hpp"
#include "traces/limits.hpp"
#include "traces/reading/detect.hpp"
#include "traces/temporary.hpp"
#include "traces/trace.hpp"

namespace hcasim {
namespace {

/// An endless stream of something else is refused here, long before it fills the disk.
constexpr std::uint64_t spooled_before_detection = 32 * mib;

[[noreturn]] void fail_spool(const TraceInput& input) {
  const std::string cause = temporary_failure("keep a copy");
  throw InputError({input.name}, cause);
}

void copy_to_spool(int source, int spool, const TraceInput& input) {
  std::string block(64 * kib, '\0');
  bool detected = false;
  for (std::uint64_t total = 0; total <= max_spooled_bytes;) {
    const ssize_t count = ::read(source, block.data(), block.size());
    if (count == 0) return;
    if (count < 0 && errno == EINTR) continue;
    if (count < 0) throw InputError({input.name}, fmt::format("cannot read: {}", std::strerror(errno)));
    for (ssize_t done = 0; done < count;) {
      const ssize_t written = ::write(spool, block.data() + done, static_cast<std::size_t>(count - done));
      if (written < 0) fail_spool(input);
      done += written;
    }
    total += static_cast<std::uint64_t>(count);
    if (!detected && total >= spooled_before_detection) {
      if (traces::choose_format(input, {input.path, input.name}).format == nullptr) {
        throw InputError({input.name}, fmt::format("no I/Os: its first {} hold only comments and blank lines",
                                                   human_size(spooled_before_detection)));
      }
      detected = true;
    }
  }
  throw InputError({input.name}, fmt::format("more than the limit of {} for a pipe; give the trace as a file",
                                             human_size(max_spooled_bytes)));
}

}  // namespace

void spool_if_pipe(TraceInput& input) {
  const bool standard = input.path == "-" || input.path == "/dev/stdin";
  struct stat status{};
  if (!standard && ::stat(input.path.c_str(), &status) != 0) return;
  // It may never end, and gives other bytes each time that it is read.
  if (S_ISCHR(status.st_mode))
    throw InputError({input.shown_name()}, "it is a device; give a trace as a file, a folder or a pipe");
  if (!standard && !S_ISFIFO(status.st_mode)) return;
  if (input.name.empty()) input.name = standard ? "standard input" : input.path;

  const int source = standard ? STDIN_FILENO : ::open(input.path.c_str(), O_RDONLY | O_CLOEXEC);
  if (source < 0 || ::fstat(source, &status) != 0) {
    throw InputError({input.name}, fmt::format("cannot open: {}", std::strerror(errno)));
  }
  if (::isatty(source) != 0) throw InputError({input.name}, "it is a terminal; pipe a trace into it");
  const int spool = open_nameless_file();
  if (spool < 0) fail_spool(input);
  // Opening this path gives each reader a position of its own.
  input.path = fmt::format("/proc/self/fd/{}", spool);
  copy_to_spool(source, spool, input);
  if (!standard) ::close(source);
}

}  // namespace hcasim
