#pragma once

#include <string>
#include <vector>

#include "base/params/config.hpp"

namespace hcasim {

/// The version of the config format that this release writes, and the newest that it reads.
inline constexpr int config_format = 1;

enum class ConfigKind : std::uint8_t { adapter, workload };

/// One TOML file: an adapter config, a workload, or a part that they extend.
struct ConfigFile {
  struct Entry {
    std::string pattern;
    Setting setting;
    std::string preset;  ///< From a `[preset.NAME]` table: applies only to workloads built on that preset.
  };

  std::string name;  ///< A shipped file's name, such as "tavor", or the user's path.
  bool shipped = false;
  std::string description;
  std::vector<Entry> entries;
};

/// A shipped name or a path, with all that it extends: the base first.
std::vector<ConfigFile> read_config_chain(const std::string& name_or_path, ConfigKind kind,
                                          const Location& where);

/// The names that `read_config_chain` knows.
std::vector<std::string> shipped_config_names(ConfigKind kind);
/// Letter case does not matter.
bool is_shipped_config(std::string_view name, ConfigKind kind);

/// The paths of the user's own files in that chain.
std::vector<std::string> config_files_of(const std::string& name_or_path, ConfigKind kind,
                                         const Location& where);

/// An adapter config's name or path, as the file `holder` must give it in order to find it.
std::string config_seen_from(const std::string& config, const std::string& holder);

}  // namespace hcasim
