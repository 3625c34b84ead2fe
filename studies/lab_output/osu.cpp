#include "studies/lab_output/osu.hpp"

#include <fmt/core.h>

#include "base/text.hpp"

namespace hcasim {

bool OsuReader::starts_run(std::string_view line, const Location& where) {
  if (!line.starts_with("# OSU ")) return false;
  const std::string title(trim(line.substr(1)));
  common_.reset();
  if (title.starts_with("OSU MPI Latency Test")) {
    common_ = {.experiment = &find_experiment("mpi_lat", where), .unit = unit_us, .source = title};
  } else if (title.starts_with("OSU MPI Bandwidth Test")) {
    common_ = {.experiment = &find_experiment("mpi_bw", where), .unit = unit_mb_s, .source = title};
  } else {
    warn(where,
         fmt::format("{} is left out, as only osu_latency and osu_bw have an experiment", quote(title)));
  }
  return true;
}

void OsuReader::read(std::string_view line, const Location& where) {
  const std::vector<std::string> words = words_in(line);
  if (!common_ || !is_result(words)) return;
  if (words.size() < 2) throw InputError(where, line, "a size and a result");
  Measurement row = *common_;
  row.where = where;
  row.value = figure_in(words[1], where);
  add(std::move(row), words[0]);
}

}  // namespace hcasim
