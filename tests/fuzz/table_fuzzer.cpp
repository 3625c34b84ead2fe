// Any input must be refused with an InputError, or give rows that can be written and read back.

#include "base/error.hpp"
#include "base/text_file.hpp"
#include "report/check_output.hpp"

namespace hcasim {
namespace {

void fuzz_table(const std::string& bytes) {
  MeasurementTable table;
  try {
    table = parse_measurements(decode_text(bytes), "table");
  } catch (const InputError&) {
    return;
  }
  const std::vector<Measurement> again = parse_measurements(measurements_csv(table.rows), "copy").rows;
  invariant(again.size() == table.rows.size(), "writing changed the number of rows");
  std::vector<double> values;
  for (std::size_t i = 0; i < again.size(); ++i) {
    const Measurement& row = table.rows[i];
    invariant(again[i].experiment == row.experiment && again[i].size == row.size &&
                  again[i].depth == row.depth && again[i].phase == row.phase && again[i].use == row.use &&
                  again[i].limit == row.limit && again[i].unit.name == row.unit.name,
              "writing changed a row");
    values.push_back(again[i].value);
  }
  const CheckResult result{
      .table = table.name, .rows = judge_rows(table.rows, values, 1e-6), .warnings = table.warnings};
  invariant(result.passed(), "writing changed a value");
  check_text(result, true);
  check_json(result);
  check_junit(result);
  check_markdown(result);
}

}  // namespace
}  // namespace hcasim

// NOLINTNEXTLINE(readability-identifier-naming): libFuzzer's name
extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) {
  hcasim::fuzz_table({data, data + size});
  return 0;
}
