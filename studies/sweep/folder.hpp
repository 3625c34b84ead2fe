#pragma once

#include <optional>
#include <string>
#include <string_view>

#include "studies/sweep/lock_file.hpp"
#include "studies/sweep/manifest.hpp"

namespace hcasim {

/// How one run ended. With neither a result nor an error, the mode does not apply at that point.
struct SavedRun {
  std::optional<RunResult> result;
  std::string error;
  std::set<std::string> unrecorded_metrics;  ///< Those that have been added since it was saved.
};

enum class SweepOpening : std::uint8_t {
  join,     ///< Start the sweep, or go on with it.
  restart,  ///< Discard whatever sweep is there.
  reopen,   ///< Read a sweep that any release or build made, and add nothing to it.
};

/// Throws the InputError for a folder whose sweep is not the one that was asked for.
[[noreturn]] void refuse_other_sweep(const std::string& root, const std::string& difference);

/// The folder that holds one sweep: `sweep.json`, which says what it is, and a file in `runs/` for each
/// finished run. Any number of processes, on any number of machines, may work in it at once.
class SweepFolder {
 public:
  static constexpr std::string_view manifest_name = "sweep.json";
  static constexpr std::string_view table_name = "results.csv";
  static constexpr std::string_view report_name = "report.html";

  /// To join or restart a sweep. Throws InputError if the folder holds another that is not to be discarded.
  SweepFolder(const std::string& root, SweepManifest wanted, SweepOpening opening);
  /// To reopen the sweep that is there. Throws InputError if there is none.
  explicit SweepFolder(const std::string& root);

  /// None if the folder holds no sweep. Throws InputError.
  static std::optional<SweepManifest> manifest_in(const std::string& root);

  const std::string& root() const { return root_; }
  std::string path(std::string_view name) const;
  const std::string& fingerprint() const { return fingerprint_; }
  const SweepManifest& manifest() const { return manifest_; }
  bool is_reopened() const { return reopened_; }
  bool has_table() const;

  /// None if the file is missing, damaged or from another sweep.
  std::optional<SavedRun> load(std::size_t run) const;
  void save(std::size_t run, const SavedRun& saved) const;
  /// A quick look that does not read the file.
  bool has_file_for(std::size_t run) const;
  /// NFS remembers for up to a minute that a file was missing, unless its folder is opened anew. This opens
  /// it.
  void look_again() const;

  /// Reserves a run until this process ends. False if another has it and `wait` is not set.
  bool claim(std::size_t run, bool wait) const;
  /// Replaces a file in the folder, whole or not at all.
  void publish(std::string_view name, std::string_view text) const;

 private:
  std::string run_path(std::size_t run) const;
  void check_manifest(SweepOpening opening) const;
  void remove_files(bool results_too) const;

  std::string root_;
  LockFile locks_;
  SweepManifest manifest_;
  std::string fingerprint_;
  bool reopened_ = false;
};

}  // namespace hcasim
