#pragma once

#include <cstdint>
#include <map>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

namespace hcasim {

struct OptionSpec {
  std::string name;        ///< Without dashes: "json", or "output,o" with a short form.
  std::string value_name;  ///< Empty for a switch.
  std::string help;
  bool repeatable = false;
};

/// The options that a subcommand takes. This keeps Boost.Program_options, which is slow to compile, in one
/// file.
class OptionSet {
 public:
  void flag(std::string name, std::string help) { specs_.push_back({std::move(name), "", std::move(help)}); }
  void value(std::string name, std::string value_name, std::string help) {
    specs_.push_back({std::move(name), std::move(value_name), std::move(help)});
  }
  void repeatable(std::string name, std::string value_name, std::string help) {
    specs_.push_back({std::move(name), std::move(value_name), std::move(help), true});
  }
  /// How many arguments that are not options it takes; all that follows `--` counts.
  void operands(std::size_t most) { most_operands_ = most; }

  const std::vector<OptionSpec>& specs() const { return specs_; }
  std::size_t most_operands() const { return most_operands_; }
  std::string help() const;

 private:
  std::vector<OptionSpec> specs_;
  std::size_t most_operands_ = 0;
};

/// A parsed command line.
class Arguments {
 public:
  /// `words` follow the program's name, so the first is the subcommand. Throws InputError.
  Arguments(const OptionSet& options, std::span<const std::string> words);

  bool has(std::string_view name) const { return values_.contains(name); }
  std::optional<std::string> value(std::string_view name) const;
  std::vector<std::string> values(std::string_view name) const;
  /// The value as a number from 1 to `most`. Throws InputError if it is another.
  std::optional<std::uint32_t> count(std::string_view name, std::uint32_t most) const;
  const std::vector<std::string>& operands() const { return operands_; }
  /// The first operand. Throws an InputError that asks for `what` if there is none.
  const std::string& required_operand(std::string_view what) const;
  /// All of the command line after the program's name, as it was typed.
  const std::vector<std::string>& words() const { return words_; }

 private:
  std::map<std::string, std::vector<std::string>, std::less<>> values_;
  std::vector<std::string> operands_;
  std::vector<std::string> words_;
};

}  // namespace hcasim
