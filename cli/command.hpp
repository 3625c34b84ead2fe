#pragma once

#include <cstdint>
#include <span>
#include <string_view>

#include "cli/options.hpp"

namespace hcasim {

enum class ExitStatus : std::uint8_t { done = 0, check_failed = 1, bad_input = 2, simulation_failed = 3 };

/// A subcommand. The file `cli/commands/NAME.cpp` defines `Subcommand NAME_command()`.
struct Subcommand {
  std::string_view name;
  int rank = 0;  ///< Its place in `hcasim --help`.
  std::string_view usage;
  std::string_view summary;
  std::string_view example;
  void (*declare)(OptionSet& options) = nullptr;  ///< May be null.
  ExitStatus (*run)(const Arguments& arguments) = nullptr;
};

/// Every subcommand. The build generates this from the files in `cli/commands/`.
std::span<const Subcommand> all_commands();

}  // namespace hcasim
