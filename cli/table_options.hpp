#pragma once

#include "cli/options.hpp"
#include "studies/predictor.hpp"

// What check and calibrate share.

namespace hcasim {

/// The TABLE operand, with `--only`, `--config`, `--set`, `--json` and `--jobs`.
void declare_table_options(OptionSet& options);
MeasurementTable table_from(const Arguments& arguments);
RowOverrides row_overrides_from(const Arguments& arguments);

}  // namespace hcasim
