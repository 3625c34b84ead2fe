#pragma once

#include <map>
#include <optional>

#include "studies/lab_output/lab_reader.hpp"

namespace hcasim {

/// `ib_write_lat`, `ib_read_bw` and their kin, as text or as the file of `--out_json`. A latency is the
/// median where the tool gives one, a bandwidth is the average, and a MB is 2^20 bytes.
///
/// The JSON of version 4 has no quotes and is not valid, so both forms are read as `name: value` pairs.
class PerftestReader final : public LabReader {
 public:
  using LabReader::LabReader;

  bool starts_run(std::string_view line, const Location& where) override;
  void read(std::string_view line, const Location& where) override;

 private:
  struct Run {
    std::string title;  ///< With blanks between its words: "RDMA Write BW Test".
    Location where;
    /// Each `name: value` so far, with the name in lower case and blanks for its underscores.
    std::map<std::string, std::string> fields;
    std::vector<std::string> columns;  ///< Of the text's table.
    bool is_planned = false;
    std::optional<Measurement> common;  ///< What its rows share; nothing if it is left out.
  };

  void read_fields(std::string_view text);
  void read_table_row(const std::vector<std::string>& words, const Location& where);
  void end_json_object(const Location& where);

  std::string field(const std::string& name) const;
  std::uint64_t count_field(const std::string& name, std::uint64_t otherwise) const;
  /// A row without its size and value, once the run's settings are known.
  std::optional<Measurement> new_row(const Location& where);
  std::string experiment_name() const;
  void take_settings(Measurement& row);

  Run run_;
};

}  // namespace hcasim
