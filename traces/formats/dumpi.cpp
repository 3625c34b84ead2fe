#include <fmt/core.h>

#include <map>
#include <utility>

#include "base/text.hpp"
#include "traces/formats/common/mpi.hpp"
#include "traces/formats/formats.hpp"
#include "traces/input/line_reader.hpp"

namespace hcasim::traces {
namespace {

using DatatypeSizes = std::map<std::uint64_t, std::uint64_t>;

/// "Datatype 14 (MPI_DOUBLE) has size 8" comes after the calls that need it.
DatatypeSizes read_dumpi_trailer(const TraceFile& file) {
  constexpr std::uint64_t most_datatypes = 65'536;  // DUMPI numbers them in 16 bits.
  DatatypeSizes sizes;
  LineReader lines(file);
  for (std::string_view line; lines.next(line);) {
    if (!begins(stripped(line), "datatype") || !is(take_word(line), "datatype")) continue;
    const std::optional<std::uint64_t> id = to_integer(take_word(line));
    const std::optional<std::uint64_t> size = to_integer(stripped(after(line, "has size").value_or("")));
    if (id && size && *id < most_datatypes) sizes[*id] = *size;
  }
  return sizes;
}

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

/// A call is a line "NAME entering at walltime T, ...", one "TYPE NAME=VALUE" for each argument, and a line
/// "NAME returning at walltime T, ...".
class DumpiParser final : public LineParser {
 public:
  explicit DumpiParser(Sink& sink) : LineParser(sink), rank_(sink), sizes_(read_dumpi_trailer(sink.file())) {}

  void parse(std::string_view line) override {
    std::string_view rest = line;
    const std::string_view first = take_word(rest);
    const std::string_view next = take_word(rest);
    if (is(next, "entering")) return enter(first, rest);
    if (is(next, "returning")) return leave(first, rest);
    const std::size_t equals = line.find('=');
    const bool assigns = equals != std::string_view::npos;
    if (call_ && assigns) return read_argument(before(before(next, '='), '['), line.substr(equals + 1));
    if (call_ && !is_transfer(call_->kind)) return;
    if (call_) bad_field(line, "an argument as TYPE NAME=VALUE");
    const bool trailer =
        is(next, "called") || is_one_of(first, {"datatype", "total", "performance", "perfcounter"});
    if (!assigns && !trailer) bad_field(line, "'MPI_NAME entering at walltime ...'");
  }

  bool resembles_record(std::string_view line) const override { return call_ || begins(line, "mpi_"); }

  void finish() override {
    if (call_) bad_field("", fmt::format("{} to return", quote(call_->name)));
  }

 private:
  /// Of the buffer that is sent, or the only one; and of the one that MPI_Sendrecv receives into.
  struct Amount {
    std::optional<std::uint64_t> count;
    std::optional<std::uint64_t> element_size;
  };
  struct Call {
    std::string name;
    MpiCall kind = MpiCall::other;
    std::uint64_t line = 0;
    Stamp start = 0;
    Amount first;
    Amount received;
    std::vector<std::uint64_t> requests;
    std::optional<std::vector<std::uint64_t>> finished;  ///< Indices into `requests`; all, if absent.
    bool flag = true;
    bool damaged = false;
  };

  static Stamp walltime(std::string_view rest) {
    if (!is(take_word(rest), "at") || !is(take_word(rest), "walltime"))
      bad_field(rest, "'at walltime' and a time");
    return time_field(stripped(before(rest, ',')), second, "a time in seconds");
  }

  void enter(std::string_view name, std::string_view rest) {
    if (call_)
      sink().damaged(call_->line,
                     fmt::format("found another call, expected {} to return", quote(call_->name)));
    call_ = Call{
        .name = lower_case(name), .kind = classify_mpi_call(name), .line = sink().line(), .damaged = true};
    call_->start = walltime(rest);
    call_->damaged = false;
  }

  void read_argument(std::string_view name, std::string_view value) {
    if (!call_ || call_->kind > MpiCall::test) return;
    Call& call = *call_;
    const bool was_damaged = std::exchange(call.damaged, true);
    Amount& amount = begins(name, "recv") ? call.received : call.first;
    if (is_one_of(name, {"count", "sendcount", "recvcount"})) {
      amount.count = integer_field(value, "a count");
    } else if (is_one_of(name, {"datatype", "sendtype", "recvtype"})) {
      amount.element_size = datatype_size(value);
    } else if (begins(name, "request")) {
      call.requests = listed_numbers(value);
    } else if (is_one_of(name, {"index", "indices"})) {
      call.finished = listed_numbers(value);
    } else if (is(name, "flag")) {
      call.flag = value != "0";
    }
    call.damaged = was_damaged;
  }

  /// From "14 (MPI_DOUBLE)".
  std::uint64_t datatype_size(std::string_view value) const {
    std::string_view rest = value;
    const auto listed = sizes_.find(integer_field(take_word(rest), "a datatype's number"));
    if (listed != sizes_.end()) return listed->second;
    take_until(rest, '(');
    const std::optional<std::uint64_t> size = predefined_datatype_size(before(rest, ')'));
    if (!size) bad_field(value, "a datatype of known size; 'dumpi2ascii -a' lists the sizes of derived ones");
    return *size;
  }

  void leave(std::string_view name, std::string_view rest) {
    const std::optional<Call> call = std::exchange(call_, std::nullopt);
    if (!call || !is(name, call->name)) bad_field(name, "the call that was entered last to return");
    if (call->damaged) return;  // Counted already.
    const std::size_t thread = rest.find_last_of(' ') + 1;
    if (!rest.ends_with('.')) bad_field(rest.substr(thread), "the line to end 'in thread N.'");
    const MpiMoment moment{call->start, as_duration(walltime(rest) - call->start), rest.substr(thread)};
    if (call->kind == MpiCall::sendrecv) {
      rank_.exchange(moment, buffer_of(call->first), buffer_of(call->received));
    } else if (is_transfer(call->kind)) {
      rank_.transfer(moment, call->kind, buffer_of(call->first),
                     call->requests.empty() ? 0 : call->requests[0]);
    } else if (call->kind <= MpiCall::test && call->flag) {
      rank_.wait(moment, finished_requests(*call));
    } else {
      skip_mpi_call(sink(), call->kind);
    }
  }

  static MpiBuffer buffer_of(const Amount& amount) {
    if (!amount.count || !amount.element_size)
      throw BadRecord("found no count or no datatype in this call, expected both");
    return {saturated_product(*amount.count, *amount.element_size)};
  }

  static std::vector<std::uint64_t> finished_requests(const Call& call) {
    if (!call.finished) return call.requests;
    std::vector<std::uint64_t> requests;
    for (const std::uint64_t index : *call.finished) {
      if (index < call.requests.size()) requests.push_back(call.requests[index]);
    }
    return requests;
  }

  MpiRank rank_;
  DatatypeSizes sizes_;
  std::optional<Call> call_;
};

bool claims_dumpi(std::string_view line) {
  return begins(take_word(line), "mpi") && begins(stripped(line), "entering at walltime");
}

}  // namespace

Format dumpi_format() {
  return {.about = {"dumpi", "MPI calls from SST DUMPI, as text", "mpi"},
          .is_program = true,
          .claims_line = claims_dumpi,
          .make_parser = new_parser<DumpiParser>};
}

}  // namespace hcasim::traces
