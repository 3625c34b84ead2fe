#include "base/params/config_file.hpp"

#include <fmt/core.h>
#include <toml++/toml.h>

#include <algorithm>
#include <filesystem>
#include <map>

#include "base/embedded_file.hpp"
#include "base/text.hpp"
#include "base/text_file.hpp"

namespace hcasim {

std::span<const EmbeddedFile> shipped_configs();  // generated from configs/

namespace {

constexpr std::string_view toml_suffix = ".toml";

std::string_view folder_of(ConfigKind kind) { return kind == ConfigKind::workload ? "workloads/" : ""; }

/// A config is read again for each variant and point of a study, and a pipe gives its text only once.
std::string config_text(const std::string& path) {
  static std::map<std::string, std::string> piped;
  std::error_code unreadable;
  if (std::filesystem::is_regular_file(path, unreadable)) return read_text_file(path);
  if (!piped.contains(path)) piped.emplace(path, read_text_file(path));
  return piped.at(path);
}

/// toml++ recurses once for each part of a dotted key, with no limit of its own.
void check_key_depth(std::string_view text, const std::string& label) {
  constexpr std::size_t most_dots = 2000;
  std::uint64_t line = 1;
  std::size_t dots = 0;
  for (const char c : text) {
    if (c == '\n') {
      ++line;
      dots = 0;
    } else if (c == '.' && ++dots > most_dots) {
      throw InputError({label, line}, fmt::format("a line may have at most {} dots", most_dots));
    }
  }
}

/// Turns one TOML document into entries.
class TomlReader {
 public:
  struct Parent {
    std::string name;
    Location where;
  };

  TomlReader(ConfigFile& file, std::string label) : file_(file), label_(std::move(label)) {}

  /// Returns the files that this one extends.
  std::vector<Parent> read(std::string_view text) {
    check_key_depth(text, label_);
    toml::table root;
    try {
      root = toml::parse(text);
    } catch (const toml::parse_error& error) {
      throw InputError({label_, error.source().begin.line},
                       fmt::format("{} (a name or a value with a unit needs quotes, as in \"12us\")",
                                   error.description()));
    }
    std::vector<Parent> parents;
    for (const auto& [key, node] : root) {
      const std::string name = lower_case(key.str());
      if (name == "format") {
        check_format(node);
      } else if (name == "description") {
        file_.description = scalar(node);
      } else if (name == "extends" && node.is_array()) {
        for (const toml::node& parent : *node.as_array()) parents.push_back({scalar(parent), at(parent)});
      } else if (name == "extends") {
        parents.push_back({scalar(node), at(node)});
      } else if (name == "preset" && node.is_table()) {
        for (const auto& [preset, values] : *node.as_table()) collect("", values, lower_case(preset.str()));
      } else {
        collect(std::string(key.str()), node, "");
      }
    }
    // A pattern gives way to a full name, wherever each stands.
    std::stable_partition(file_.entries.begin(), file_.entries.end(), [](const ConfigFile::Entry& entry) {
      return entry.pattern.find('*') != std::string::npos;
    });
    return parents;
  }

 private:
  Location at(const toml::node& node) const { return {label_, node.source().begin.line}; }

  void check_format(const toml::node& node) const {
    if (node.is_string()) {
      throw InputError(at(node),
                       fmt::format("format takes a number without quotes; write format = {}", config_format));
    }
    const std::int64_t format = node.value_or<std::int64_t>(0);
    if (format < 1 || format > config_format) {
      throw InputError(at(node), scalar(node),
                       fmt::format("format {}, the newest that this release reads", config_format));
    }
  }

  std::string scalar(const toml::node& node) const {
    if (const auto* text = node.as_string()) return text->get();
    if (const auto* integer = node.as_integer()) return std::to_string(integer->get());
    if (const auto* real = node.as_floating_point()) return fmt::format("{}", real->get());
    if (const auto* flag = node.as_boolean()) return flag->get() ? "true" : "false";
    throw InputError(at(node), "expected text, a number, true or false");
  }

  void collect(const std::string& name, const toml::node& node, const std::string& preset) {
    const toml::table* table = node.as_table();
    if (table == nullptr) {
      file_.entries.push_back({name,
                               {.text = scalar(node),
                                .source = fmt::format("set in {}", label_),
                                .origin = at(node),
                                .chosen_by_user = !file_.shipped},
                               preset});
    } else if (table->contains("value")) {
      file_.entries.push_back({name, annotated(*table), preset});
    } else {
      for (const auto& [key, child] : *table) {
        collect(name.empty() ? std::string(key.str()) : fmt::format("{}.{}", name, key.str()), child, preset);
      }
    }
  }

  Setting annotated(const toml::table& table) const {
    Setting setting;
    for (const auto& [key, node] : table) {
      if (key == "value") {
        setting.text = scalar(node);
        setting.origin = at(node);
      } else if (key == "source") {
        setting.source = scalar(node);
      } else if (key == "basis") {
        setting.basis = basis(node);
      } else if (key == "range") {
        const toml::array* ends = node.as_array();
        if (ends == nullptr || ends->size() != 2) throw InputError(at(node), "expected range = [LOW, HIGH]");
        setting.range = {scalar(ends->front()), scalar(ends->back())};
      } else {
        throw InputError(at(node), key.str(), "value, basis, range or source");
      }
    }
    return setting;
  }

  Basis basis(const toml::node& node) const {
    for (const Basis known :
         {Basis::documented, Basis::measured, Basis::fitted, Basis::assumed, Basis::setting}) {
      if (equal_ignoring_case(scalar(node), name_of(known))) return known;
    }
    throw InputError(at(node), scalar(node), "documented, measured, fitted, assumed or setting");
  }

  ConfigFile& file_;
  std::string label_;
};

/// Follows `extends` from one file to its bases.
class ChainReader {
 public:
  explicit ChainReader(ConfigKind kind) : kind_(kind) {}

  void add(const std::string& name, const std::filesystem::path& folder, const Location& where, int depth) {
    constexpr int deepest = 16;
    constexpr std::size_t most_files = 256;
    if (depth > deepest)
      throw InputError(where,
                       fmt::format("configs extend each other in a circle, or more than {} deep", deepest));
    if (chain.size() > most_files)
      throw InputError(named_by_user_,
                       fmt::format("a config may extend at most {} files in all", most_files));
    const EmbeddedFile* shipped = find_shipped(name);
    const std::filesystem::path path = shipped != nullptr ? "" : find_file(name, folder, where);
    ConfigFile file{.name = shipped != nullptr ? lower_case(name) : path.string(),
                    .shipped = shipped != nullptr};
    const std::vector<TomlReader::Parent> parents =
        shipped != nullptr ? TomlReader(file, fmt::format("configs/{}", shipped->name)).read(shipped->text)
                           : TomlReader(file, path).read(config_text(path));
    for (const TomlReader::Parent& parent : parents) {
      if (!file.shipped) named_by_user_ = parent.where;
      add(parent.name, path.parent_path(), parent.where, depth + 1);
    }
    chain.push_back(std::move(file));
  }

  std::vector<ConfigFile> chain;

 private:
  /// Shipped parts are named by their path under configs/, such as "parts/host".
  const EmbeddedFile* find_shipped(const std::string& name) const {
    const std::string_view folder = name.find('/') == std::string::npos ? folder_of(kind_) : "";
    const std::string path = fmt::format("{}{}{}", folder, lower_case(name), toml_suffix);
    for (const EmbeddedFile& file : shipped_configs()) {
      if (file.name == path) return &file;
    }
    return nullptr;
  }

  std::filesystem::path find_file(const std::string& name, const std::filesystem::path& folder,
                                  const Location& where) const {
    std::filesystem::path path = folder / name;
    std::error_code unreadable;
    if (!name.empty() && std::filesystem::exists(path, unreadable)) return path;
    if (name.find_first_of("./") != std::string::npos) {
      throw InputError(where, fmt::format("cannot open {}: no such file", quote(path.string())));
    }
    const bool wants_adapter = kind_ == ConfigKind::adapter;
    if (is_shipped_config(name, wants_adapter ? ConfigKind::workload : ConfigKind::adapter)) {
      throw InputError(
          where, quote(name) + (wants_adapter
                                    ? " is a workload; name it, or a file that extends it, without --config"
                                    : " is an adapter; name it, or a file that extends it, with --config"));
    }
    throw InputError(where,
                     unknown_name(wants_adapter ? "config" : "workload", name, shipped_config_names(kind_)));
  }

  ConfigKind kind_;
  Location named_by_user_;  ///< The latest `extends` in a file that is not shipped.
};

}  // namespace

std::vector<ConfigFile> read_config_chain(const std::string& name_or_path, ConfigKind kind,
                                          const Location& where) {
  ChainReader reader(kind);
  reader.add(name_or_path, {}, where, 0);
  // A file that builds on nothing shipped changes the default.
  const auto is_shipped = [](const ConfigFile& file) { return file.shipped; };
  if (std::none_of(reader.chain.begin(), reader.chain.end(), is_shipped)) {
    const std::vector<ConfigFile> base =
        read_config_chain(kind == ConfigKind::adapter ? "tavor" : "nfs", kind, where);
    reader.chain.insert(reader.chain.begin(), base.begin(), base.end());
  }
  return std::move(reader.chain);
}

std::vector<std::string> shipped_config_names(ConfigKind kind) {
  std::vector<std::string> names;
  for (const EmbeddedFile& file : shipped_configs()) {
    std::string_view name = file.name;
    if (!name.starts_with(folder_of(kind))) continue;
    name.remove_prefix(folder_of(kind).size());
    name.remove_suffix(toml_suffix.size());
    if (name.find('/') == std::string_view::npos) names.emplace_back(name);
  }
  return names;
}

bool is_shipped_config(std::string_view name, ConfigKind kind) {
  const std::vector<std::string> names = shipped_config_names(kind);
  return std::find(names.begin(), names.end(), lower_case(name)) != names.end();
}

std::vector<std::string> config_files_of(const std::string& name_or_path, ConfigKind kind,
                                         const Location& where) {
  std::vector<std::string> paths;
  for (const ConfigFile& file : read_config_chain(name_or_path, kind, where)) {
    if (!file.shipped) paths.push_back(file.name);
  }
  return paths;
}

std::string config_seen_from(const std::string& config, const std::string& holder) {
  namespace fs = std::filesystem;
  const ConfigFile file = read_config_chain(config, ConfigKind::adapter, {}).back();
  if (file.shipped || fs::path(config).is_absolute()) return file.name;
  if (holder.starts_with("/dev/")) return fs::absolute(config);
  return "./" + fs::proximate(config, fs::absolute(holder).parent_path()).string();
}

}  // namespace hcasim
