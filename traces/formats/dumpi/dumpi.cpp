#include <fmt/core.h>

#include <utility>

#include "base/text.hpp"
#include "traces/formats/dumpi/groups.hpp"
#include "traces/formats/dumpi/survey.hpp"
#include "traces/formats/formats.hpp"
#include "traces/formats/mpi_calls/rank.hpp"

namespace hcasim::traces {
namespace {

/// From "[{bytes=4, cancelled=0, source=1, tag=17, error=0}, ...]", or "<IGNORED>".
std::vector<MpiStatus> read_dumpi_statuses(std::string_view list) {
  std::vector<MpiStatus> statuses;
  for (take_until(list, '{'); !list.empty(); take_until(list, '{')) {
    const std::string_view fields = take_until(list, '}');
    const auto number = [&](std::string_view label) {
      return signed_field(before(after(fields, label).value_or(fields), ','),
                          "a status with cancelled, source and tag");
    };
    statuses.push_back(
        {.source = number("source="), .tag = number("tag="), .cancelled = number("cancelled=") != 0});
  }
  return statuses;
}

/// A call is a line "NAME entering at walltime T, ...", one "TYPE NAME=VALUE" for each argument, and a line
/// "NAME returning at walltime T, ...".
class DumpiParser final : public LineParser {
 public:
  explicit DumpiParser(Sink& sink)
      : LineParser(sink), survey_(sink.file()), rank_(sink), groups_(rank_.communicators()) {
    const auto files = std::ssize(sink.recording().files);
    if (!survey_.world_size && files > 1) {
      survey_.world_size = files;
      std::vector<std::string>& notes = sink.recording().report.notes;
      if (notes.empty())
        notes.emplace_back(
            "a rank never calls MPI_Comm_size, so its world is taken to have one rank for each file");
    }
    rank_.communicators().introduce(survey_.rank, survey_.world_size);
  }

  void parse(std::string_view line) override {
    std::string_view rest = line;
    const std::string_view first = take_word(rest);
    const std::string_view next = take_word(rest);
    if (is(next, "entering")) return enter(first, rest);
    if (is(next, "returning")) return leave(first, rest);
    const std::size_t equals = line.find('=');
    const bool assigns = equals != std::string_view::npos;
    if (call_ && assigns) return read_argument(before(before(next, '='), '['), line.substr(equals + 1));
    if (call_ && !is_transfer(call_->function.kind)) return;
    if (call_) bad_field(line, "an argument as TYPE NAME=VALUE");
    const bool trailer =
        is(next, "called") || is_one_of(first, {"datatype", "total", "performance", "perfcounter"});
    if (!assigns && !trailer) bad_field(line, "'MPI_NAME entering at walltime ...'");
  }

  bool resembles_record(std::string_view line) const override { return call_ || begins(line, "mpi_"); }

  void finish() override {
    rank_.finish();
    if (call_) bad_field("", fmt::format("{} to return", quote(call_->name)));
  }

 private:
  struct Call : MpiCall {
    std::string name;
    std::uint64_t line = 0;
    DumpiArguments group_arguments;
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
    call_ = Call{{.function = classify_mpi_call(name)}, lower_case(name), sink().line()};
    call_->damaged = true;
    call_->moment.start = walltime(rest);
    call_->damaged = false;
  }

  void read_argument(std::string_view name, std::string_view value) {
    if (!call_ || call_->function.kind > MpiCallKind::communicator) return;
    Call& call = *call_;
    const bool was_damaged = std::exchange(call.damaged, true);
    if (call.function.kind == MpiCallKind::communicator) {
      call.group_arguments[lower_case(name)] = value;
    } else if (!read_envelope(call, name, value) && !read_outcome(call, name, value)) {
      constexpr std::size_t side_name = 4;  // "send" or "recv"
      const bool of_one_side = begins(name, "send") || begins(name, "recv");
      const std::string_view what = name.substr(of_one_side ? side_name : 0);
      if (!begins(name, "recv")) read_side(call.sent, what, value, call.function);
      if (!begins(name, "send")) read_side(call.received, what, value, call.function);
    }
    call.damaged = was_damaged;
  }

  static bool read_envelope(Call& call, std::string_view name, std::string_view value) {
    if (is(name, "dest")) {
      call.sent.peer = signed_field(value, "a rank");
    } else if (is(name, "source")) {
      call.received.peer = contains(value, "proc_null") ? mpi_no_process : signed_field(value, "a rank");
    } else if (is(name, "root")) {
      call.root = signed_field(value, "a rank");
    } else if (is(name, "comm")) {
      call.communicator = dumpi_handle(value);
      if (!call.communicator) bad_field(value, "a communicator's number");
    } else {
      return false;
    }
    return true;
  }

  static bool read_outcome(Call& call, std::string_view name, std::string_view value) {
    if (begins(name, "request")) {
      call.requests = listed_handles(value);
    } else if (begins(name, "status")) {
      call.statuses = read_dumpi_statuses(value);
    } else if (is_one_of(name, {"index", "indices"})) {
      call.finished = listed_handles(value);
    } else if (is(name, "flag")) {
      call.flag = value != "0";
    } else {
      return false;
    }
    return true;
  }

  /// A collective's arguments may hold anything on the ranks for which they mean nothing.
  void read_side(MpiSide& side, std::string_view what, std::string_view value,
                 const MpiFunction& function) const {
    const bool strict = function.kind != MpiCallKind::collective;
    if (is(what, "count")) {
      side.count = strict ? integer_field(value, "a count") : to_integer(value);
    } else if (is(what, "counts")) {
      side.counts = listed_numbers(value);
    } else if (is(what, "tag")) {
      side.tag = signed_field(value, "a tag");
    } else if (is_one_of(what, {"datatype", "type"})) {
      side.element_size = survey_.datatype_size(value);
      if (strict && !side.element_size)
        bad_field(value, "a datatype of known size; 'dumpi2ascii -a' lists the sizes of derived ones");
    }
  }

  void leave(std::string_view name, std::string_view rest) {
    std::optional<Call> call = std::exchange(call_, std::nullopt);
    if (!call || !is(name, call->name)) bad_field(name, "the call that was entered last to return");
    if (call->damaged) return;  // Counted already.
    const std::size_t thread = rest.find_last_of(' ') + 1;
    if (!rest.ends_with('.')) bad_field(rest.substr(thread), "the line to end 'in thread N.'");
    call->moment.duration = as_duration(walltime(rest) - call->moment.start);
    call->moment.thread = rest.substr(thread);
    if (call->function.kind == MpiCallKind::communicator)
      groups_.take(std::string_view(call->name).substr(std::string_view("mpi_").size()),
                   call->group_arguments);
    if (is_completion(call->function.kind)) call->requests = finished_requests(*call);
    if (!call->flag) call->function.kind = MpiCallKind::other;
    rank_.take(*call);
  }

  static std::vector<std::uint64_t> finished_requests(const Call& call) {
    if (!call.finished) return call.requests;
    std::vector<std::uint64_t> requests;
    for (const std::uint64_t index : *call.finished) {
      if (index < call.requests.size()) requests.push_back(call.requests[index]);
    }
    return requests;
  }

  DumpiSurvey survey_;
  MpiRank rank_;
  DumpiGroups groups_;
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
