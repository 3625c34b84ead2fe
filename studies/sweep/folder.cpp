#include "studies/sweep/folder.hpp"

#include <fmt/core.h>

#include <filesystem>
#include <fstream>
#include <nlohmann/json.hpp>

#include "base/output_file.hpp"
#include "base/text.hpp"
#include "base/text_file.hpp"
#include "testbench/results/result_json.hpp"

namespace hcasim {
namespace {

using Hold = LockFile::Hold;

constexpr std::string_view manifest_name = "sweep.json";
constexpr std::string_view runs_name = "runs";
constexpr const char* format_key = "hcasim_sweep";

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
    if (path_exists(root / name) && !path_exists(root / manifest_name))
      throw InputError({root}, fmt::format("it holds {} but no sweep; choose another folder", quote(name)));
  }
  if (opening == SweepOpening::reopen && !path_exists(root / manifest_name))
    throw InputError({root}, "there is no sweep here to reopen");
  make_folder(root);
  return root / ".lock";
}

std::string entry_of(const Json& identity, const std::string& key) {
  return identity.contains(key) && identity[key].is_string() ? identity[key].get<std::string>() : "none";
}

/// One thing that differs; a different release explains all the rest, so it comes first.
std::string identity_difference(const Json& found, const Json& wanted) {
  std::vector<std::string> keys{"version", "build", "--vary", "--config", "trace"};
  for (const Json* identity : {&wanted, &found}) {
    for (const auto& entry : identity->items()) keys.push_back(entry.key());
  }
  for (const std::string& key : keys) {
    const std::string before = entry_of(found, key);
    const std::string now = entry_of(wanted, key);
    if (before != now) return fmt::format("{} was {} and is now {}", key, quote(before), quote(now));
  }
  return {};
}

/// The identity without the program that made it, and without the parameters that `other` does not know.
Json shared_part(const Json& identity, const Json& other) {
  Json part = Json::object();
  for (const auto& [key, value] : identity.items()) {
    if (key != "version" && key != "build" && (key == "trace" || other.contains(key))) part[key] = value;
  }
  return part;
}

void write_whole(const std::string& path, std::string_view text) {
  OutputFile file(path);
  file.write(text);
  file.commit();
}

}  // namespace

SweepFolder::SweepFolder(const std::string& root, const SweepIdentity& identity, SweepOpening opening)
    : root_(root), locks_(prepared_lock_path(root, opening)) {
  const bool restart = opening == SweepOpening::restart;
  const std::string manifest = json_text({{format_key, sweep_format}, {"identity", identity}}) + "\n";
  fingerprint_ = short_digest(manifest);

  locks_.hold(writing_lock, Hold::exclusive);
  const bool alone = locks_.try_to_hold(in_use_lock, Hold::exclusive);
  if (restart && !alone) throw InputError({root_}, "another sweep is at work in this folder");
  const bool known = path_exists(path(manifest_name));
  if (known) check_manifest(identity, opening);
  if (alone && known) remove_files(restart);
  if (!known || restart) write_whole(path(manifest_name), manifest);
  make_folder(path(runs_name));
  // An output that cannot be written is found before any simulation.
  for (const std::string& output : {path(table_name), path(report_name), path(runs_name) + "/.probe"})
    OutputFile{output};
  locks_.hold(in_use_lock, Hold::shared);
  locks_.hold(writing_lock, Hold::none);
}

void SweepFolder::check_manifest(const SweepIdentity& wanted, SweepOpening opening) {
  const Location where{path(manifest_name)};
  const std::string manifest = read_text_file(where.file);
  const Json found = Json::parse(manifest, nullptr, false);
  if (!found.contains(format_key))
    throw InputError(where, "it is damaged, or not a sweep's; choose another folder");
  if (opening == SweepOpening::restart) return;
  if (found[format_key] != sweep_format) {
    throw InputError(where, fmt::format("it has format {}, and this release reads format {}",
                                        quote(found[format_key].dump()), sweep_format));
  }
  const Json before = found.value("identity", Json::object());
  const Json now = Json::parse(json_text(wanted));  // Names that are not UTF-8 are saved changed.
  if (!before.is_object() || !before.contains("--vary"))
    throw InputError(where, "it is damaged; choose another folder");
  const std::string in_sweep = identity_difference(shared_part(before, now), shared_part(now, before));
  const std::string difference =
      opening == SweepOpening::reopen ? in_sweep : identity_difference(before, now);
  if (!difference.empty()) {
    throw InputError(
        {root_},
        fmt::format(
            "it holds another sweep: {}. Choose another folder, {}or discard that sweep with --restart",
            difference, in_sweep.empty() ? "read its results with --reopen, " : ""));
  }
  if (opening != SweepOpening::reopen) return;
  fingerprint_ = short_digest(manifest);
  reopened_from_ = fmt::format("hcasim {}, build {}", entry_of(before, "version"), entry_of(before, "build"));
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
      if (is_temporary || (results_too && is_run)) doomed.push_back(entry.path());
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
