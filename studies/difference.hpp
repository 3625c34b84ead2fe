#pragma once

#include <optional>
#include <string>
#include <vector>

#include "studies/predictor.hpp"

namespace hcasim {

struct MovedRow {
  /// The row as the first table has it, or else the second. Both values are in its unit.
  Measurement measurement;
  std::optional<double> before;  ///< Nothing if only the second has the row.
  std::optional<double> after;

  /// Relative and signed; nothing unless both have the row.
  std::optional<double> change() const;
};

struct ChangedParameter {
  std::string name;
  std::string before;
  std::string after;
  std::string config;  ///< Empty unless the tables are of several.
};

struct Difference {
  std::string before;
  std::string after;
  std::size_t rows_compared = 0;
  std::vector<MovedRow> rows;  ///< The largest change first, and those without a partner last.
  std::vector<ChangedParameter> parameters;
  std::vector<std::string> warnings;

  bool empty() const { return rows.empty() && parameters.empty(); }
};

struct DifferenceRequest {
  /// Two tables or two configs.
  std::string before;
  std::string after;
  std::vector<std::string> filters;  ///< Each is "COLUMN=a,b".
  double tolerance = 0;
  unsigned jobs = 1;
  RunProgress progress;
};

/// Of two configs it compares the benches. Throws InputError.
Difference find_difference(const DifferenceRequest& request);

}  // namespace hcasim
