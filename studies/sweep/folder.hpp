#pragma once

#include <optional>
#include <string>
#include <string_view>

#include "studies/sweep/identity.hpp"
#include "studies/sweep/lock_file.hpp"

namespace hcasim {

/// The version of the folder's layout and files that this release writes and reads.
inline constexpr int sweep_format = 1;

/// How one run ended. With neither a result nor an error, the mode does not apply at that point.
struct SavedRun {
  std::optional<RunResult> result;
  std::string error;
};

enum class SweepOpening : std::uint8_t {
  join,     ///< Start the sweep, or go on with it.
  restart,  ///< Discard whatever sweep is there.
  reopen,   ///< Read a sweep that any release or build made, and add nothing to it.
};

/// The folder that holds one sweep: `sweep.json`, which says what it is, and a file in `runs/` for each
/// finished run. Any number of processes, on any number of machines, may work in it at once.
class SweepFolder {
 public:
  static constexpr std::string_view table_name = "results.csv";
  static constexpr std::string_view report_name = "report.html";

  /// Throws InputError if the folder holds another sweep that is not to be discarded.
  SweepFolder(const std::string& root, const SweepIdentity& identity, SweepOpening opening);

  const std::string& root() const { return root_; }
  std::string path(std::string_view name) const;
  const std::string& fingerprint() const { return fingerprint_; }
  /// The release and build whose results these are, if the folder was reopened.
  const std::optional<std::string>& reopened_from() const { return reopened_from_; }
  bool has_table() const;

  /// None if the file is missing, damaged or from another sweep.
  std::optional<SavedRun> load(std::size_t run) const;
  void save(std::size_t run, const SavedRun& saved) const;
  /// A quick look that does not read the file.
  bool has_file_for(std::size_t run) const;

  /// Reserves a run until this process ends. False if another has it and `wait` is not set.
  bool claim(std::size_t run, bool wait) const;
  /// Replaces a file in the folder, whole or not at all.
  void publish(std::string_view name, std::string_view text) const;

 private:
  std::string run_path(std::size_t run) const;
  void check_manifest(const SweepIdentity& wanted, SweepOpening opening);
  void remove_files(bool results_too) const;

  std::string root_;
  std::string fingerprint_;
  std::optional<std::string> reopened_from_;
  LockFile locks_;
};

}  // namespace hcasim
