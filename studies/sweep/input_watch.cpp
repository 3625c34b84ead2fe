#include "studies/sweep/input_watch.hpp"

#include <fmt/core.h>
#include <sys/stat.h>

namespace hcasim {
namespace {

std::string file_stamp(const std::string& path) {
  struct stat status{};
  if (::stat(path.c_str(), &status) != 0) return {};
  return fmt::format("{} {} {}.{}", status.st_ino, status.st_size, status.st_mtim.tv_sec,
                     status.st_mtim.tv_nsec);
}

}  // namespace

InputWatch::InputWatch(std::span<const std::string> paths) {
  for (const std::string& path : paths) stamps_[path] = file_stamp(path);
}

void InputWatch::require_unchanged() const {
  for (const auto& [path, stamp] : stamps_) {
    if (file_stamp(path) != stamp)
      throw InputError({path}, "it changed while the sweep ran; nothing simulated since then was saved");
  }
}

}  // namespace hcasim
