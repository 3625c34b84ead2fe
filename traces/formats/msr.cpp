#include "traces/formats/common/row_parser.hpp"
#include "traces/formats/formats.hpp"

namespace hcasim::traces {
namespace {

constexpr std::string_view msr_header = "Timestamp,Hostname,DiskNumber,Type,Offset,Size,ResponseTime";

class MsrParser final : public RowParser {
 public:
  explicit MsrParser(Sink& sink) : RowParser(sink, msr_header) {}

 private:
  void parse_row(const Row& row) override {
    const Time tick = sink().time_unit(Time::from_ns(100));
    const Stamp stamp = Stamp{row.whole_field(0, "a timestamp in whole ticks of 100 ns")} * tick.ps;
    row.whole_field(2, "a disk number");
    const Direction direction = direction_field(row[3]);
    row.whole_field(4, "an offset in bytes");
    const std::uint64_t size = row.whole_field(5, "a size in bytes");
    const Time response = as_duration(time_field(fraction(6), tick, "a response time"));
    volume_.assign(row[1]).append(1, '_').append(row[2]);
    sink().io(stamp, device_origin(volume_), direction, size, response);
  }

  std::string volume_;  ///< As the data set names its files: "web_2".
};

bool claims_msr(std::string_view line) {
  const Row row(line);
  return row.filled_size() == 7 && row.has_number(0) && row.whole(2) && to_direction(row[3]) && row.whole(4);
}

}  // namespace

Format msr_format() {
  return {.about = {"msr", "MSR Cambridge block traces", "srp"},
          .takes_time_unit = true,
          .header = msr_header,
          .claims_line = claims_msr,
          .make_parser = new_parser<MsrParser>};
}

}  // namespace hcasim::traces
