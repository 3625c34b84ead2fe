#include "studies/sweep/input_watch.hpp"

#include <fmt/core.h>
#include <sys/stat.h>

#include "base/params/config_file.hpp"
#include "traces/input/files.hpp"

namespace hcasim {
namespace {

std::string file_stamp(const std::string& path) {
  struct stat status{};
  if (::stat(path.c_str(), &status) != 0) return {};
  return fmt::format("{} {} {}.{}", status.st_ino, status.st_size, status.st_mtim.tv_sec,
                     status.st_mtim.tv_nsec);
}

}  // namespace

InputWatch::InputWatch(const ComparisonRequest& request) {
  const auto watch_chain = [&](const std::string& name, ConfigKind kind, const Location& where) {
    for (const ConfigFile& file : read_config_chain(name, kind, where)) {
      if (!file.shipped) stamps_[file.name] = file_stamp(file.name);
    }
  };
  for (const std::string& name : request.configs) watch_chain(name, ConfigKind::adapter, {"--config"});
  watch_chain(request.workload, ConfigKind::workload, request.workload_origin);
  if (!request.trace) return;
  for (const traces::TraceFile& file : traces::list_trace_files(request.trace->input))
    stamps_[file.path] = file_stamp(file.path);
}

void InputWatch::require_unchanged() const {
  for (const auto& [path, stamp] : stamps_) {
    if (file_stamp(path) != stamp)
      throw InputError({path}, "it changed while the sweep ran; nothing simulated since then was saved");
  }
}

}  // namespace hcasim
