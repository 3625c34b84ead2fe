#include "traces/formats/csv/column_scan.hpp"

#include "traces/formats/common/row.hpp"
#include "traces/input/line_reader.hpp"
#include "traces/reading/text_reader.hpp"

namespace hcasim::traces {

void scan_column(const TraceFile& file, const ColumnPlace& place,
                 const std::function<bool(std::string_view cell)>& look) {
  LineReader lines(file);
  Row row;
  for (std::string_view line; lines.next(line);) {
    lines.complete_row(line, place.separator);
    if (lines.number() <= place.header_line || is_filler(stripped(line))) continue;
    row.split(line, place.separator);
    if (!look(row[place.index])) return;
  }
}

}  // namespace hcasim::traces
