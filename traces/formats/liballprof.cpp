#include <fmt/core.h>

#include "traces/formats/common/mpi.hpp"
#include "traces/formats/common/row.hpp"
#include "traces/formats/formats.hpp"

namespace hcasim::traces {
namespace {

/// A line is "NAME:START:ARGUMENTS:END", with the arguments in the order of the C binding.
class LiballprofParser final : public LineParser {
 public:
  explicit LiballprofParser(Sink& sink) : LineParser(sink), rank_(sink) {}

  void parse(std::string_view line) override {
    row_.split(line, ':');
    if (!begins(line, "mpi") || row_.size() < 3) bad_field(line, "MPI_NAME:START:ARGUMENTS:END");
    const MpiCall call = classify_mpi_call(row_[0]);
    if (is_transfer(call)) expect_fields(call == MpiCall::send ? 9 : call == MpiCall::sendrecv ? 15 : 10);
    const Stamp start = time_at(1, last_end_);
    const Stamp end = time_at(row_.size() - 1, start);
    const MpiMoment moment{start, as_duration(start == 0 ? 0 : end - start)};

    if (call == MpiCall::sendrecv) {
      rank_.exchange(moment, buffer_at(2), buffer_at(7));
    } else if (is_transfer(call)) {
      const bool immediate = call == MpiCall::isend || call == MpiCall::irecv;
      rank_.transfer(moment, call, buffer_at(2),
                     immediate ? integer_field(row_[8], "a request's address") : 0);
    } else if (call == MpiCall::wait) {
      rank_.wait(moment, requests());
    } else if (call == MpiCall::wait_some) {
      // The trace does not say which one finished.
      if (const std::optional<std::uint64_t> oldest = rank_.oldest(requests()))
        rank_.wait(moment, {&*oldest, 1});
    } else {
      skip_mpi_call(sink(), call);
    }
    last_end_ = end;
  }

  bool resembles_record(std::string_view line) const override {
    return begins(line, "mpi_") || std::count(line.begin(), line.end(), ':') > 3;
  }

 private:
  void expect_fields(std::size_t count) const {
    if (row_.size() == count) return;
    throw BadRecord(fmt::format("found {} fields, expected {} for this call", row_.size(), count));
  }

  Stamp time_at(std::size_t index, Stamp if_missing) const {
    return row_[index] == "-" ? if_missing
                              : time_field(row_[index], microsecond, "a time in microseconds, or '-'");
  }

  /// "ADDRESS:COUNT:TYPE,SIZE,EXTENT". The extent is often garbage.
  MpiBuffer buffer_at(std::size_t index) const {
    const std::uint64_t address = integer_field(row_[index], "a buffer's address");
    const std::uint64_t count = integer_field(row_[index + 1], "a count");
    std::string_view type = row_[index + 2];
    take_until(type, ',');
    MpiBuffer buffer{
        saturated_product(count, integer_field(before(type, ','), "a datatype's size, in TYPE,SIZE,EXTENT"))};
    if (address != 0) buffer.address = VirtualAddress{address};
    return buffer;
  }

  std::vector<std::uint64_t> requests() const {
    if (is(row_[0], "mpi_wait")) return listed_numbers(row_[2]);
    const std::uint64_t count = integer_field(row_[2], "a number of requests");
    std::vector<std::uint64_t> listed = listed_numbers(row_[3]);
    if (listed.size() != 1) return listed;
    // Only the array's address is given. A request takes 4 bytes in MPICH and 8 in Open MPI; `wait` passes
    // over addresses that hold none.
    constexpr std::uint64_t most_requests = 65'536;
    for (std::uint64_t i = 1; i + 1 < 2 * std::min(count, most_requests); ++i)
      listed.push_back(listed[0] + 4 * i);
    return listed;
  }

  MpiRank rank_;
  Row row_;
  Stamp last_end_ = 0;
};

bool claims_liballprof(std::string_view line) {
  const std::string_view name = take_until(line, ':');
  const std::string_view start = before(line, ':');
  return begins(name, "mpi_") && name == first_word(name) && (start == "-" || is_number(start));
}

}  // namespace

Format liballprof_format() {
  return {.about = {"liballprof", "MPI calls with buffer addresses, from LogGOPSim's tracer", "mpi"},
          .is_program = true,
          .claims_line = claims_liballprof,
          .make_parser = new_parser<LiballprofParser>};
}

}  // namespace hcasim::traces
