#pragma once

#include <optional>

#include "studies/lab_output/lab_reader.hpp"

namespace hcasim {

/// `osu_latency` and `osu_bw`. The first figure after the size is the mean, and a MB is 10^6 bytes.
class OsuReader final : public LabReader {
 public:
  using LabReader::LabReader;

  bool starts_run(std::string_view line, const Location& where) override;
  void read(std::string_view line, const Location& where) override;

 private:
  std::optional<Measurement> common_;  ///< What the run's rows share; nothing if it is left out.
};

}  // namespace hcasim
