#pragma once

#include <optional>
#include <set>
#include <string>
#include <vector>

#include "studies/sweep/identity.hpp"

namespace hcasim {

/// The version of the folder's layout and files that this release writes and reads.
inline constexpr int sweep_format = 1;

/// How the sweep was last asked for. No result depends on it.
struct SweepDescription {
  std::string command;
  std::string terms;     ///< Those of `--require`.
  std::string preset;    ///< Or workload file.
  std::string workload;  ///< In a line, without what is varied.
  std::vector<std::string> assumptions;
  /// The keys of the identity whose values the user gave. The rest were defaults.
  std::set<std::string> given;
};

/// What `sweep.json` holds.
struct SweepManifest {
  SweepIdentity identity;
  std::optional<SweepDescription> description;  ///< The first release stored none.

  /// What each of the sweep's runs is stamped with.
  std::string fingerprint() const;
  std::string text() const;
};

/// Whether the file is a manifest of any format.
bool is_sweep_manifest(const std::string& path);
/// Throws InputError if it is damaged or has a later format.
SweepManifest read_sweep_manifest(const std::string& path);

}  // namespace hcasim
