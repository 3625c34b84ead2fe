#include "studies/sweep/folder.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <chrono>
#include <filesystem>
#include <fstream>
#include <nlohmann/json.hpp>

#include "base/escape.hpp"
#include "base/output_file.hpp"
#include "base/text.hpp"
#include "base/text_file.hpp"
#include "testbench/results/result_json.hpp"

namespace hcasim {
namespace {

using Hold = LockFile::Hold;

constexpr std::string_view runs_name = "runs";

constexpr std::size_t writing_lock = 0;  ///< Held while the folder is set up, or a file is published.
constexpr std::size_t in_use_lock = 1;   ///< Shared by all who work in the folder.
constexpr std::size_t first_run_lock = 2;

bool path_exists(const std::filesystem::path& path) {
  std::error_code unreadable;
  return std::filesystem::exists(path, unreadable);
}

void make_folder(const std::string& path) {
  std::error_code error;
  std::filesystem::create_directories(path, error);
  if (error) throw InputError({path}, fmt::format("cannot make this folder: {}", error.message()));
}

/// Makes the folder, if a sweep would overwrite nobody's files there, and names its lock file.
std::string prepared_lock_path(const std::filesystem::path& root, SweepOpening opening) {
  if (root.empty()) throw InputError({}, "the name of the output folder is empty");
  for (const std::string_view name : {SweepFolder::table_name, SweepFolder::report_name, runs_name}) {
    if (path_exists(root / name) && !path_exists(root / SweepFolder::manifest_name))
      throw InputError({root}, fmt::format("it holds {} but no sweep; choose another folder", quote(name)));
  }
  if (opening == SweepOpening::reopen && !path_exists(root / SweepFolder::manifest_name))
    throw InputError({root}, "there is no sweep here to reopen");
  make_folder(root);
  return root / ".lock";
}

/// One thing that differs; a different release explains all the rest, so it comes first.
std::string identity_difference(const SweepIdentity& found, const SweepIdentity& wanted) {
  std::vector<std::string> keys{"version", "build", "--vary", "--config", "trace"};
  for (const SweepIdentity* identity : {&wanted, &found}) {
    for (const auto& [key, value] : *identity) keys.push_back(key);
  }
  return first_difference(found, wanted, keys);
}

std::set<std::string> metrics_missing_from(const Json& result) {
  std::set<std::string> missing;
  for (const ResultMetric& metric : result_metrics()) {
    std::string pointer = "/" + metric.name;
    std::replace(pointer.begin(), pointer.end(), '.', '/');
    if (!result.contains(Json::json_pointer(pointer))) missing.insert(metric.name);
  }
  return missing;
}

void write_whole(const std::string& path, std::string_view text) {
  const auto write = [&] {
    OutputFile file(path);
    file.write(text);
    file.commit();
  };
  try {
    write();
  } catch (const InputError&) {
    // Where locks hold only within each machine, a shard that is starting may have removed the temporary
    // file.
    write();
  }
}

/// A temporary file lasts for one write. The margin is for the clocks of other machines.
bool is_long_abandoned(const std::filesystem::directory_entry& file) {
  std::error_code gone;
  const std::filesystem::file_time_type written = file.last_write_time(gone);
  return !gone && std::filesystem::file_time_type::clock::now() - written > std::chrono::hours(1);
}

}  // namespace

void refuse_other_sweep(const std::string& root, const std::string& difference) {
  throw InputError({root},
                   fmt::format("it holds another sweep: {}. Choose another folder, read that sweep with "
                               "'hcasim sweep --reopen --out {}', or discard it with --restart",
                               difference, shell_word(root)));
}

SweepFolder::SweepFolder(const std::string& root, SweepManifest wanted, SweepOpening opening)
    : root_(root),
      locks_(prepared_lock_path(root, opening)),
      manifest_(std::move(wanted)),
      fingerprint_(manifest_.fingerprint()) {
  const bool restart = opening == SweepOpening::restart;
  locks_.hold(writing_lock, Hold::exclusive);
  const bool alone = locks_.try_to_hold(in_use_lock, Hold::exclusive);
  if (restart && !alone) throw InputError({root_}, "another sweep is at work in this folder");
  const bool known = path_exists(path(manifest_name));
  if (known) check_manifest(opening);
  if (alone && known) remove_files(restart);
  const std::string text = manifest_.text();
  if (!known || read_text_file(path(manifest_name)) != text) write_whole(path(manifest_name), text);
  make_folder(path(runs_name));
  // An output that cannot be written is found before any simulation.
  for (const std::string& output : {path(table_name), path(report_name), path(runs_name) + "/.probe"})
    OutputFile{output};
  locks_.hold(in_use_lock, Hold::shared);
  locks_.hold(writing_lock, Hold::none);
}

SweepFolder::SweepFolder(const std::string& root)
    : root_(root), locks_(prepared_lock_path(root, SweepOpening::reopen)), reopened_(true) {
  locks_.hold(writing_lock, Hold::exclusive);
  manifest_ = read_sweep_manifest(path(manifest_name));
  fingerprint_ = manifest_.fingerprint();
  locks_.hold(in_use_lock, Hold::shared);
  locks_.hold(writing_lock, Hold::none);
}

std::optional<SweepManifest> SweepFolder::manifest_in(const std::string& root) {
  const std::filesystem::path file = std::filesystem::path(root) / manifest_name;
  if (root.empty() || !path_exists(file)) return std::nullopt;
  return read_sweep_manifest(file);
}

void SweepFolder::check_manifest(SweepOpening opening) const {
  const std::string file = path(manifest_name);
  // A sweep of any format may be discarded, but no other file of that name.
  if (opening == SweepOpening::restart && is_sweep_manifest(file)) return;
  const std::string difference = identity_difference(read_sweep_manifest(file).identity, manifest_.identity);
  if (!difference.empty()) refuse_other_sweep(root_, difference);
}

bool SweepFolder::has_table() const { return path_exists(path(table_name)); }

/// Only what a sweep itself writes: temporary files that a killed one left, and perhaps its results.
void SweepFolder::remove_files(bool results_too) const {
  std::vector<std::filesystem::path> doomed;
  if (results_too) doomed = {path(table_name), path(report_name)};
  std::error_code error;
  for (const std::string& folder : {root_, path(runs_name)}) {
    for (const auto& entry : std::filesystem::directory_iterator(folder, error)) {
      const std::string name = entry.path().filename();
      const bool is_run = folder != root_ && name.size() == 11 && name.find_first_not_of("0123456789") == 6 &&
                          name.ends_with(".json");
      const bool is_temporary = name.starts_with(".hcasim-") && name.ends_with(".tmp");
      // Without locks, another shard may be at work however alone this one seems.
      const bool is_left_over = is_temporary && (locks_.are_supported() || is_long_abandoned(entry));
      if (is_left_over || (results_too && is_run)) doomed.push_back(entry.path());
    }
  }
  for (const std::filesystem::path& file : doomed) {
    std::filesystem::remove(file, error);
    if (error) throw InputError({file}, fmt::format("cannot remove: {}", error.message()));
  }
}

std::string SweepFolder::path(std::string_view name) const { return std::filesystem::path(root_) / name; }

std::string SweepFolder::run_path(std::size_t run) const {
  return path(fmt::format("{}/{:06}.json", runs_name, run));
}

bool SweepFolder::has_file_for(std::size_t run) const { return path_exists(run_path(run)); }

void SweepFolder::look_again() const {
  std::error_code unreadable;
  const std::filesystem::directory_iterator opened(path(runs_name), unreadable);
}

std::optional<SavedRun> SweepFolder::load(std::size_t run) const {
  try {
    std::ifstream file(run_path(run));
    if (!file) return std::nullopt;
    Json record = Json::parse(file);
    const Json checksum = record.at("checksum");
    record.erase("checksum");
    if (checksum != short_digest(json_text(record, -1)) || record.at("sweep") != fingerprint_ ||
        record.at("run") != run) {
      return std::nullopt;
    }
    SavedRun saved{.error = record.value("error", "")};
    if (record.contains("result")) saved.result = result_from_json(record["result"]);
    if (saved.result && reopened_) saved.unrecorded_metrics = metrics_missing_from(record["result"]);
    return saved;
  } catch (const Json::exception&) {
    return std::nullopt;
  }
}

void SweepFolder::save(std::size_t run, const SavedRun& saved) const {
  Json record{{"sweep", fingerprint_}, {"run", run}};
  if (saved.result) record["result"] = result_to_json(*saved.result);
  if (!saved.error.empty()) record["error"] = saved.error;
  record["checksum"] = short_digest(json_text(record, -1));
  write_whole(run_path(run), json_text(record, -1) + "\n");
}

bool SweepFolder::claim(std::size_t run, bool wait) const {
  if (wait) locks_.hold(first_run_lock + run, Hold::exclusive);
  return wait || locks_.try_to_hold(first_run_lock + run, Hold::exclusive);
}

void SweepFolder::publish(std::string_view name, std::string_view text) const {
  const std::string target = path(name);
  make_folder(std::filesystem::path(target).parent_path());
  locks_.hold(writing_lock, Hold::exclusive);
  write_whole(target, text);
  locks_.hold(writing_lock, Hold::none);
}

}  // namespace hcasim
