#pragma once

#include <span>
#include <string>

#include "cli/options.hpp"
#include "studies/check.hpp"

// What bench, check and calibrate share.

namespace hcasim {

/// The TABLE operand, with `--only`, `--config`, `--set`, `--json` and `--jobs`.
void declare_table_options(OptionSet& options);
MeasurementTable table_from(const Arguments& arguments);
RowOverrides row_overrides_from(const Arguments& arguments);

/// Throws an InputError if the file that `option` names is one of the inputs, which writing it would destroy.
void refuse_output_over(const Arguments& arguments, const std::string& option,
                        std::span<const std::string> inputs);

/// A config's name or path, as the file `holder` must give it in order to find it.
std::string config_seen_from(const std::string& config, const std::string& holder);

void print_table_warnings(std::span<const std::string> warnings);

}  // namespace hcasim
