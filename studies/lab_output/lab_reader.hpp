#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "studies/measurement.hpp"

namespace hcasim {

/// Is given one tool's output line by line, trimmed, and adds its results to a table.
class LabReader {
 public:
  explicit LabReader(MeasurementTable& table) : table_(table) {}
  virtual ~LabReader() = default;
  LabReader(const LabReader&) = delete;
  LabReader& operator=(const LabReader&) = delete;

  /// If the line has the title of one of this tool's tests, a new run begins.
  virtual bool starts_run(std::string_view line, const Location& where) = 0;
  /// Each line of the run, from that of its title on. Throws InputError.
  virtual void read(std::string_view line, const Location& where) = 0;

 protected:
  static std::vector<std::string> words_in(std::string_view line);
  /// Results start with a message size. Warnings and prompts may stand between them.
  static bool is_result(const std::vector<std::string>& words);
  /// Throws InputError unless it is a number above zero.
  static double figure_in(std::string_view word, const Location& where);

  /// Gives the row its size, or leaves it out with a warning if no experiment can have that size.
  void add(Measurement row, std::string_view size);
  void warn(const Location& where, std::string_view text);

 private:
  MeasurementTable& table_;
};

}  // namespace hcasim
