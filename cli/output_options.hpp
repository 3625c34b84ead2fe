#pragma once

#include <initializer_list>
#include <optional>
#include <span>
#include <string>

#include "base/output_file.hpp"
#include "cli/options.hpp"

// The files that options name. Check and open them before simulating, so that a mistake is found at once.

namespace hcasim {

/// Throws InputError if a file that one of `options` names would replace an input or another of them.
void check_output_names(const Arguments& arguments, std::initializer_list<std::string> options,
                        std::span<const std::string> inputs);
/// The same, for a command that prints: standard output must be writable too.
void check_outputs(const Arguments& arguments, std::initializer_list<std::string> options,
                   std::span<const std::string> inputs);
/// None if the option was not given. Throws InputError.
std::optional<OutputFile> open_output(const Arguments& arguments, std::string_view option);

void declare_report_option(OptionSet& options);
/// For a report: the command line as a shell would take it, starting with "hcasim".
std::string reproducing_command(const Arguments& arguments);

}  // namespace hcasim
