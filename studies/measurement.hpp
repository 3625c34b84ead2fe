#pragma once

#include <cstdint>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "testbench/experiments/experiment.hpp"

namespace hcasim {

/// `fit` rows may be fitted to, `check` rows never.
enum class RowUse : std::uint8_t { fit, check };

/// A row with a limit is a budget, which is met on that side of its value.
enum class Limit : std::uint8_t { max, min };

struct MeasuredUnit {
  std::string_view name;
  bool is_rate = false;
  double factor = 1;  ///< One of it, in microseconds or in MB/s.
};

inline constexpr MeasuredUnit unit_us{"us"};
inline constexpr MeasuredUnit unit_mb_s{"MB/s", true};

/// Millions of operations a second, each of `size` bytes.
constexpr MeasuredUnit unit_mop_s(std::uint64_t size) { return {"Mop/s", true, static_cast<double>(size)}; }

/// One row of a measurement table: what to run, and what it should give.
struct Measurement {
  Location where;
  std::string config;            ///< A shipped name, a path, or empty for the default.
  std::vector<std::string> set;  ///< Each is KEY=VALUE.
  const Experiment* experiment = nullptr;
  std::string mode;
  std::optional<std::uint64_t> size;
  std::optional<std::uint32_t> depth;
  std::optional<CommandPhase> phase;
  Statistic statistic = Statistic::mean;
  double value = 0;  ///< In `unit`.
  MeasuredUnit unit = unit_us;
  std::optional<double> tolerance;
  RowUse use = RowUse::fit;
  std::string source;
  std::optional<Limit> limit;

  /// The row's own size, or else the experiment's default.
  std::uint64_t trial_size() const;
  /// "HW2SW_MPT 32KiB depth 8 execute", without the config.
  std::string label() const;
  /// Signed. A time of less than a nanosecond counts as one, so that a phase may be expected to take none.
  double error_of(double predicted) const;
  /// "<=" or ">=" for a budget, and otherwise nothing.
  std::string_view limit_sign() const;
};

std::string_view name_of(RowUse use);
std::string_view name_of(Limit limit);
std::string_view name_of(Statistic statistic);
std::string_view name_of(CommandPhase phase);

/// A table keeps seven digits of a value, so a smaller relative difference than this is none.
inline constexpr double table_rounding = 5e-7;
std::string value_text(double value);

enum class TableOrigin : std::uint8_t { sheet, shipped, lab_tool };

struct MeasurementTable {
  std::string name;
  std::vector<Measurement> rows;  ///< Never empty.
  std::vector<std::string> warnings;
  TableOrigin origin = TableOrigin::sheet;
};

/// Throws InputError if no table may have so many rows.
void check_row_count(std::size_t rows, const Location& where);

/// Takes CSV as spreadsheets and editors save it, and what perftest and the OSU benchmarks print. `name` is
/// for messages, and the paths of configs are looked for beside it first. Throws InputError.
MeasurementTable parse_measurements(std::string_view text, const std::string& name);
/// A file, "-" for standard input, or the name of a shipped table.
MeasurementTable read_measurements(const std::string& path);
/// The figures that the shipped adapters are calibrated to and checked against: "published" has those of the
/// mthca cards, and "later" those of the later ones.
inline constexpr std::string_view mthca_table = "published";
inline constexpr std::string_view later_table = "later";
std::vector<Measurement> shipped_measurements(std::string_view table = mthca_table);
/// Whether `text` is that of a shipped table.
bool is_shipped_table(std::string_view text);

std::string measurements_csv(std::span<const Measurement> rows);

/// Keeps the rows that match "COLUMN=a,b". Throws InputError if that leaves none.
void keep_matching_rows(std::vector<Measurement>& rows, std::string_view filter, const Location& where);

}  // namespace hcasim
