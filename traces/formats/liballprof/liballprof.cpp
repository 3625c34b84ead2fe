#include <fmt/core.h>

#include "traces/formats/common/row.hpp"
#include "traces/formats/formats.hpp"
#include "traces/formats/liballprof/handles.hpp"
#include "traces/formats/mpi_calls/rank.hpp"

namespace hcasim::traces {
namespace {

/// The arguments of a call in the order of the C binding, without a request at the end. Capitals are of what
/// is sent and small letters of what is received: B buffer, C count, T datatype, P peer, G tag. '@' is the
/// communicator, '^' the root, and '.' is passed over. Empty for the collectives that take arrays of counts.
std::string_view liballprof_arguments(const MpiFunction& function, std::string_view name) {
  using enum CollectiveOp;
  if (function.kind == MpiCallKind::send) return "BCTPG@";
  if (function.kind == MpiCallKind::recv)
    return function.form == MpiFunction::Form::blocking ? "bctpg@." : "bctpg@";
  if (function.kind == MpiCallKind::sendrecv) return ends(name, "_replace") ? "BCTPGpg@." : "BCTPGbctpg@.";
  switch (function.op) {
    case barrier:
      return "@";
    case bcast:
      return "BCT^@";
    case reduce:
      return "BbCT.^@";
    case allreduce:
    case scan:
    case exscan:
    case reduce_scatter_block:
      return "BbCT.@";
    case gather:
    case scatter:
      return "BCTbct^@";
    case allgather:
    case alltoall:
      return "BCTbct@";
    default:
      return {};
  }
}

/// A line is "NAME:START:ARGUMENTS:END".
class LiballprofParser final : public LineParser {
 public:
  explicit LiballprofParser(Sink& sink) : LineParser(sink), rank_(sink), handles_(rank_.communicators()) {}

  void parse(std::string_view line) override {
    row_.split(line, ':');
    if (!begins(line, "mpi") || row_.size() < 3) bad_field(line, "MPI_NAME:START:ARGUMENTS:END");
    MpiCall call{.function = classify_mpi_call(row_[0])};
    const MpiCallKind kind = call.function.kind;
    if (is_transfer(kind) || kind == MpiCallKind::collective) read_arguments(call);
    const Stamp start = time_at(1, last_end_);
    const Stamp end = time_at(row_.size() - 1, start);
    call.moment = {start, as_duration(start == 0 ? 0 : end - start)};
    if (kind == MpiCallKind::communicator) handles_.take(row_);
    read_requests(call);
    rank_.take(call);
    last_end_ = end;
  }

  bool resembles_record(std::string_view line) const override {
    return begins(line, "mpi_") || std::count(line.begin(), line.end(), ':') > 3;
  }

  void finish() override { rank_.finish(); }

 private:
  static constexpr std::size_t first_argument = 2;

  Stamp time_at(std::size_t index, Stamp if_missing) const {
    return row_[index] == "-" ? if_missing
                              : time_field(row_[index], microsecond, "a time in microseconds, or '-'");
  }

  void read_arguments(MpiCall& call) {
    const std::string_view letters = liballprof_arguments(call.function, row_[0]);
    const bool has_request = call.function.form != MpiFunction::Form::blocking;
    const std::size_t fields = first_argument + letters.size() + (has_request ? 1 : 0) + 1;
    if (call.function.kind == MpiCallKind::collective && (letters.empty() || row_.size() != fields)) return;
    if (row_.size() != fields)
      throw BadRecord(fmt::format("found {} fields, expected {} for this call", row_.size(), fields));
    for (std::size_t i = 0; i < letters.size(); ++i)
      read_argument(call, letters[i], row_[first_argument + i]);
    if (has_request) call.requests = {integer_field(row_[fields - 2], "a request's address")};

    if (letters.find('c') == std::string_view::npos) {
      call.received.count = call.sent.count;
      call.received.element_size = call.sent.element_size;
    }
    // MPI_Sendrecv_replace has one buffer, and so has a collective with MPI_IN_PLACE.
    if (call.function.kind == MpiCallKind::sendrecv && letters.find('b') == std::string_view::npos)
      call.received.address = call.sent.address;
    if (!call.sent.address) call.sent.address = call.received.address;
    if (call.received.peer) call.received.peer = handles_.usual_source(*call.received.peer);
  }

  void read_argument(MpiCall& call, char letter, std::string_view field) {
    MpiSide& side = letter == lowered(letter) ? call.received : call.sent;
    // A collective's arguments may hold anything on the ranks for which they mean nothing.
    const auto number = [&](std::string_view text, std::string_view expected) {
      return call.function.kind == MpiCallKind::collective ? to_integer(text) : integer_field(text, expected);
    };
    switch (lowered(letter)) {
      case 'b':
        // MPI_BOTTOM is 0, and MPI_IN_PLACE 1 or -1.
        if (const std::uint64_t address = number(field, "a buffer's address").value_or(0);
            address > 1 && ~address != 0)
          side.address = VirtualAddress{address};
        break;
      case 'c':
        side.count = number(field, "a count");
        break;
      case 't':
        take_until(field, ',');  // The extent, which follows the size, is often garbage.
        side.element_size = number(before(field, ','), "a datatype's size, in TYPE,SIZE,EXTENT");
        break;
      case 'p':
        side.peer = signed_field(field, "a rank");
        break;
      case 'g':
        side.tag = signed_field(field, "a tag");
        break;
      case '^':
        call.root = signed_field(field, "a rank");
        break;
      case '@':
        call.communicator = handles_.read(field);
        break;
      default:
        break;
    }
  }

  void read_requests(MpiCall& call) const {
    const MpiCallKind kind = call.function.kind;
    if (kind == MpiCallKind::test) {
      call.function.kind = MpiCallKind::other;  // The trace does not say whether it succeeded,
    } else if (kind == MpiCallKind::wait_some) {
      // nor which request finished.
      if (const std::optional<std::uint64_t> oldest = rank_.oldest(request_array()))
        call.requests = {*oldest};
    } else if (is(row_[0], "mpi_waitall")) {
      call.requests = request_array();
    } else if (is(row_[0], "mpi_startall")) {
      call.requests = request_array();
      std::erase_if(call.requests, [&](std::uint64_t request) { return !rank_.is_persistent(request); });
      call.requests.resize(std::min(request_count(), std::max<std::uint64_t>(call.requests.size(), 1)));
    } else if (kind >= MpiCallKind::wait && kind <= MpiCallKind::free_request) {
      call.requests = listed_handles(row_[first_argument]);
    }
  }

  std::uint64_t request_count() const { return integer_field(row_[first_argument], "a number of requests"); }

  std::vector<std::uint64_t> request_array() const {
    const std::uint64_t count = request_count();
    std::vector<std::uint64_t> listed = listed_handles(row_[first_argument + 1]);
    if (listed.size() != 1) return listed;
    // Only the array's address is given. A request takes 4 bytes in MPICH and 8 in Open MPI; addresses that
    // hold none are passed over later.
    constexpr std::uint64_t most_requests = 65'536;
    for (std::uint64_t i = 1; i + 1 < 2 * std::min(count, most_requests); ++i)
      listed.push_back(listed[0] + 4 * i);
    return listed;
  }

  MpiRank rank_;
  LiballprofHandles handles_;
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
