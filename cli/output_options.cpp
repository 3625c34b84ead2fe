#include "cli/output_options.hpp"

#include <fmt/core.h>

#include <filesystem>
#include <map>

#include "base/error.hpp"
#include "base/escape.hpp"
#include "base/text.hpp"
#include "cli/console.hpp"

namespace hcasim {
namespace {

/// With its links followed. Empty for a device or a pipe, which writing does not replace.
std::filesystem::path replaceable_file(const std::string& path) {
  namespace fs = std::filesystem;
  std::error_code unknown;
  if (path.empty() || fs::is_other(path, unknown)) return {};
  return fs::weakly_canonical(fs::absolute(path, unknown), unknown);
}

}  // namespace

void check_output_names(const Arguments& arguments, std::initializer_list<std::string> options,
                        std::span<const std::string> inputs) {
  std::map<std::filesystem::path, std::string> uses;
  for (const std::string& input : inputs) {
    std::error_code missing;
    if (std::filesystem::exists(input, missing)) uses[replaceable_file(input)] = "an input";
  }
  for (const std::string& option : options) {
    for (const std::string& path : arguments.values(option)) {
      const std::filesystem::path file = replaceable_file(path);
      const auto [use, is_new] = uses.emplace(file, "the file of --" + option);
      if (!is_new && !file.empty())
        throw InputError({"--" + option},
                         fmt::format("{} is {} too; give the output another name", quote(path), use->second));
    }
  }
}

void check_outputs(const Arguments& arguments, std::initializer_list<std::string> options,
                   std::span<const std::string> inputs) {
  check_standard_output();
  check_output_names(arguments, options, inputs);
}

std::optional<OutputFile> open_output(const Arguments& arguments, std::string_view option) {
  const std::optional<std::string> path = arguments.value(option);
  if (!path) return std::nullopt;
  return std::optional<OutputFile>(std::in_place, *path);
}

void declare_report_option(OptionSet& options) {
  options.value("report", "FILE.html", "Write a web page that works offline");
}

std::string reproducing_command(const Arguments& arguments) {
  return "hcasim " + shell_command(arguments.words());
}

}  // namespace hcasim
