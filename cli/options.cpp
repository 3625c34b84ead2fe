#include "cli/options.hpp"

#include <fmt/core.h>

#include <boost/program_options.hpp>
#include <sstream>

#include "base/error.hpp"
#include "base/quantity.hpp"
#include "base/text.hpp"

namespace hcasim {
namespace {

namespace po = boost::program_options;

po::options_description describe(const OptionSet& options) {
  constexpr unsigned columns = 100;
  po::options_description description("Options", columns);
  for (const OptionSpec& spec : options.specs()) {
    if (spec.value_name.empty()) {
      description.add_options()(spec.name.c_str(), spec.help.c_str());
    } else {
      description.add_options()(spec.name.c_str(), po::value<std::string>()->value_name(spec.value_name),
                                spec.help.c_str());
    }
  }
  return description;
}

std::string long_name(const OptionSpec& spec) { return spec.name.substr(0, spec.name.find(',')); }

std::vector<po::option> parse_words(const OptionSet& options, const std::vector<std::string>& words) {
  // No abbreviations: one that works today would turn ambiguous when an option is added.
  constexpr int style = po::command_line_style::default_style & ~po::command_line_style::allow_guessing;
  const po::options_description description = describe(options);
  try {
    return po::command_line_parser(words).options(description).style(style).run().options;
  } catch (const po::unknown_option& error) {
    std::vector<std::string> names;
    for (const OptionSpec& spec : options.specs()) names.push_back("--" + long_name(spec));
    throw InputError({}, unknown_name("option", error.get_option_name(), names, "--help"));
  } catch (const po::error& error) {
    throw InputError({}, error.what());
  }
}

}  // namespace

std::string OptionSet::help() const {
  std::ostringstream text;
  text << describe(*this);
  return text.str();
}

Arguments::Arguments(const OptionSet& options, std::span<const std::string> words)
    : words_(words.begin(), words.end()) {
  for (const po::option& option : parse_words(options, {words.begin() + 1, words.end()})) {
    std::vector<std::string>& kept = option.position_key >= 0 ? operands_ : values_[option.string_key];
    kept.insert(kept.end(), option.value.begin(), option.value.end());
  }
  for (const OptionSpec& spec : options.specs()) {
    if (!spec.repeatable && values(long_name(spec)).size() > 1) {
      throw InputError({}, fmt::format("--{} may be given only once", long_name(spec)));
    }
  }
  if (operands_.size() > options.most_operands()) {
    throw InputError({}, fmt::format("unexpected argument {}; see 'hcasim {} --help'",
                                     quote(operands_[options.most_operands()]), words_.front()));
  }
}

std::optional<std::string> Arguments::value(std::string_view name) const {
  const std::vector<std::string> given = values(name);
  return given.empty() ? std::nullopt : std::optional(given.back());
}

std::vector<std::string> Arguments::values(std::string_view name) const {
  const auto found = values_.find(name);
  return found == values_.end() ? std::vector<std::string>{} : found->second;
}

std::optional<std::uint32_t> Arguments::count(std::string_view name, std::uint32_t most) const {
  const std::optional<std::string> given = value(name);
  if (!given) return std::nullopt;
  const Location where{fmt::format("--{}", name)};
  const std::uint64_t number = parse_count(*given, where);
  if (number < 1 || number > most)
    throw InputError(where, *given, fmt::format("a number from 1 to {}", most));
  return static_cast<std::uint32_t>(number);
}

const std::string& Arguments::required_operand(std::string_view what) const {
  if (operands_.empty()) {
    throw InputError({}, fmt::format("{0} needs {1}; see 'hcasim {0} --help'", words_.front(), what));
  }
  return operands_.front();
}

}  // namespace hcasim
