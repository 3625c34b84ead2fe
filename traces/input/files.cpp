#include "traces/input/files.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <filesystem>

#include "base/error.hpp"
#include "traces/limits.hpp"

namespace hcasim::traces {
namespace {

namespace fs = std::filesystem;

constexpr std::string_view decimal_digits = "0123456789";
constexpr std::string_view per_cpu_marker = ".blktrace.";

/// The visible files in `folder` that are called `prefix`, something, `suffix`.
std::vector<TraceFile> files_named(const fs::path& folder, std::string_view prefix, std::string_view suffix) {
  std::vector<TraceFile> files;
  std::error_code error;
  for (const fs::directory_entry& entry : fs::directory_iterator(folder.empty() ? "." : folder, error)) {
    const std::string name = entry.path().filename();
    std::error_code dangling;
    if (name.starts_with('.') || !name.starts_with(prefix) || !name.ends_with(suffix)) continue;
    if (!entry.is_regular_file(dangling)) continue;
    files.push_back({folder / name, folder / name});
    if (files.size() > max_trace_files) {
      throw InputError({folder}, fmt::format("more files than the limit of {} for a trace", max_trace_files));
    }
  }
  if (error) throw InputError({folder}, fmt::format("cannot list: {}", error.message()));
  std::sort(files.begin(), files.end(),
            [](const TraceFile& a, const TraceFile& b) { return a.path < b.path; });
  return files;
}

std::vector<TraceFile> folder_files(const fs::path& folder) {
  std::vector<TraceFile> files = files_named(folder, "", ".otf2");
  if (files.empty()) files = files_named(folder, "", "");
  if (files.empty()) throw InputError({folder}, "the folder holds no files");
  return files;
}

/// `path` is NAME.blktrace.N, perhaps compressed, or just NAME as blkparse takes it.
std::vector<TraceFile> per_cpu_files(const fs::path& path, bool exists) {
  const std::string name = path.filename();
  const std::size_t marker = exists ? name.rfind(per_cpu_marker) : name.size();
  if (marker == std::string::npos) return {};
  const std::string prefix = name.substr(0, marker).append(per_cpu_marker);
  const auto after_cpu = [&](std::string_view file) {
    const std::size_t end = std::min(file.find_first_not_of(decimal_digits, prefix.size()), file.size());
    return end > prefix.size() ? std::optional<std::string>(file.substr(end)) : std::nullopt;
  };
  const std::optional<std::string> suffix = exists ? after_cpu(name) : "";
  std::error_code error;
  if (!suffix || !fs::is_directory(path.parent_path() / ".", error)) return {};
  std::vector<TraceFile> files = files_named(path.parent_path(), prefix, *suffix);
  std::erase_if(files, [&](const TraceFile& file) {
    return after_cpu(fs::path(file.path).filename().string()) != suffix;
  });
  return files;
}

}  // namespace

std::vector<TraceFile> list_trace_files(const TraceInput& input) {
  std::error_code error;
  const fs::file_status status = fs::status(input.path, error);
  if (fs::is_directory(status)) return folder_files(input.path);
  std::vector<TraceFile> files = per_cpu_files(input.path, fs::exists(status));
  if (files.empty()) files.push_back({input.path, input.shown_name()});
  return files;
}

std::string number_in_name(const TraceFile& file) {
  std::string name = fs::path(file.name).filename();
  if (name.ends_with(".bz2")) name.pop_back();
  const std::size_t last = name.find_last_of(decimal_digits);
  if (last == std::string::npos) return {};
  std::size_t first = name.find_last_not_of(decimal_digits, last) + 1;
  while (first < last && name[first] == '0') ++first;
  return name.substr(first, last + 1 - first);
}

}  // namespace hcasim::traces

bool hcasim::is_file_of_trace(const std::string& path, const std::string& trace_path) {
  std::error_code absent;
  if (!std::filesystem::is_regular_file(path, absent)) return false;
  const std::vector<traces::TraceFile> files =
      traces::list_trace_files({.path = trace_path == "-" ? "/dev/stdin" : trace_path});
  return std::any_of(files.begin(), files.end(), [&](const traces::TraceFile& file) {
    return std::filesystem::equivalent(file.path, path, absent);
  });
}
