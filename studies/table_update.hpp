#pragma once

#include <cstddef>
#include <string>

#include "base/output_file.hpp"
#include "studies/check.hpp"

namespace hcasim {

/// Accepts the model's values into a table. Only the digits of the values that failed change, and the file is
/// replaced whole or not at all.
class TableUpdate {
 public:
  /// Make it before simulating. Throws InputError unless the table is a user's own sheet that can be written.
  explicit TableUpdate(const MeasurementTable& table);

  /// `result` is that of the table's rows, or of some. Budgets stay as they are. Returns how many values
  /// changed. Throws InputError.
  std::size_t accept(const CheckResult& result);

 private:
  std::string path_;
  std::string bytes_;
  OutputFile output_;
};

}  // namespace hcasim
