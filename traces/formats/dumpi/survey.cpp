#include "traces/formats/dumpi/survey.hpp"

#include "traces/input/line_reader.hpp"
#include "traces/reading/fields.hpp"

namespace hcasim::traces {
namespace {

/// On a 64-bit Linux.
std::optional<std::uint64_t> predefined_datatype_size(std::string_view name) {
  if (!begins(name, "mpi_")) return std::nullopt;
  name.remove_prefix(4);
  if (is_one_of(name, {"char", "signed_char", "unsigned_char", "byte", "packed", "character"})) return 1;
  if (is_one_of(name, {"short", "unsigned_short"})) return 2;
  if (is_one_of(name, {"int", "unsigned", "float", "wchar", "integer", "real", "logical"})) return 4;
  if (is(name, "short_int")) return 6;
  if (is_one_of(name, {"long", "unsigned_long", "double", "long_long", "long_long_int", "unsigned_long_long",
                       "float_int", "2int", "double_precision", "complex"})) {
    return 8;
  }
  if (is_one_of(name, {"double_int", "long_int"})) return 12;
  if (is_one_of(name, {"long_double", "double_complex"})) return 16;
  if (is(name, "long_double_int")) return 20;
  return std::nullopt;
}

/// "Datatype 14 (MPI_DOUBLE) has size 8", without its first word.
void read_dumpi_datatype(std::string_view rest, std::map<std::uint64_t, std::uint64_t>& sizes) {
  constexpr std::uint64_t most_datatypes = 65'536;  // DUMPI numbers them in 16 bits.
  const std::optional<std::uint64_t> id = to_integer(take_word(rest));
  const std::optional<std::uint64_t> size = to_integer(stripped(after(rest, "has size").value_or("")));
  if (id && size && *id < most_datatypes) sizes[*id] = *size;
}

/// The two lines after the start of MPI_Comm_rank or MPI_Comm_size: the communicator, and the answer.
std::optional<std::int64_t> answer_for_world(LineReader& lines) {
  std::string_view line;
  const auto next_argument = [&] {
    while (lines.next(line)) {
      if (contains(line, "=")) return true;
    }
    return false;
  };
  if (!next_argument() || !contains(line, "mpi_comm_world") || !next_argument()) return std::nullopt;
  return to_integer(stripped(after(line, "=").value_or("")));
}

}  // namespace

DumpiSurvey::DumpiSurvey(const TraceFile& file) {
  LineReader lines(file);
  for (std::string_view line; lines.next(line);) {
    const std::string_view first = take_word(line);
    if (is(first, "datatype")) {
      read_dumpi_datatype(line, datatype_sizes);
    } else if (!rank && is(first, "mpi_comm_rank") && is(first_word(line), "entering")) {
      rank = answer_for_world(lines);
    } else if (!world_size && is(first, "mpi_comm_size") && is(first_word(line), "entering")) {
      world_size = answer_for_world(lines);
    }
  }
}

std::optional<std::uint64_t> DumpiSurvey::datatype_size(std::string_view value) const {
  const std::optional<std::uint64_t> id = to_integer(take_word(value));
  if (!id) return std::nullopt;
  if (const auto listed = datatype_sizes.find(*id); listed != datatype_sizes.end()) return listed->second;
  take_until(value, '(');
  return predefined_datatype_size(before(value, ')'));
}

}  // namespace hcasim::traces
