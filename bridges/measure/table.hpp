#pragma once

#include <set>
#include <string>

#include "bridges/measure/experiment.hpp"
#include "bridges/measure/testbed.hpp"

namespace hcasim::measure {

/// The rows that have been measured. It shows each as it comes.
class Table {
 public:
  /// Throws UsageError if `--csv` cannot be written.
  Table(const Testbed& testbed, const Options& options);

  void add(const Experiment& experiment, const Trial& trial, Samples samples);
  bool empty() const { return rows_.empty(); }
  /// The file appears whole or not at all. Then this says how to make a config of it.
  void save() const;

 private:
  const Testbed& testbed_;
  const Options& options_;
  std::string rows_;
  std::set<std::string> parameters_;
};

/// Such as "reg_mr 2MiB, huge pages".
std::string label_of(const Experiment& experiment, const Trial& trial);

}  // namespace hcasim::measure
