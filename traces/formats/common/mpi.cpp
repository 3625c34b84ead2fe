#include "traces/formats/common/mpi.hpp"

namespace hcasim::traces {
namespace {

bool is_collective_name(std::string_view name) {
  return begins(name, "neighbor_") ||
         is_one_of(name, {"barrier", "bcast", "reduce", "allreduce", "gather", "gatherv", "scatter",
                          "scatterv", "allgather", "allgatherv", "alltoall", "alltoallv", "alltoallw",
                          "reduce_scatter", "reduce_scatter_block", "scan", "exscan"});
}

}  // namespace

MpiCall classify_mpi_call(std::string_view name) {
  if (!begins(name, "mpi_")) return MpiCall::other;
  name.remove_prefix(4);
  if (is_one_of(name, {"send", "bsend", "ssend", "rsend"})) return MpiCall::send;
  if (is_one_of(name, {"isend", "ibsend", "issend", "irsend"})) return MpiCall::isend;
  if (is(name, "recv")) return MpiCall::recv;
  if (is(name, "irecv")) return MpiCall::irecv;
  if (is(name, "sendrecv")) return MpiCall::sendrecv;
  if (is_one_of(name, {"wait", "waitall"})) return MpiCall::wait;
  if (is_one_of(name, {"waitany", "waitsome"})) return MpiCall::wait_some;
  if (is_one_of(name, {"test", "testall", "testany", "testsome"})) return MpiCall::test;
  if (is_collective_name(name) || (begins(name, "i") && is_collective_name(name.substr(1))))
    return MpiCall::collective;
  const bool moves_data = is_one_of(name, {"start", "startall", "put", "get", "accumulate", "mrecv", "imrecv",
                                           "sendrecv_replace"}) ||
                          begins(name, "file_read") || begins(name, "file_write");
  return moves_data ? MpiCall::unreplayed_transfer : MpiCall::other;
}

void skip_mpi_call(Sink& sink, MpiCall call) {
  if (call == MpiCall::collective) {
    sink.skip("collectives, whose time counts as compute");
  } else {
    sink.skip(call == MpiCall::unreplayed_transfer ? "persistent, one-sided and other transfers"
                                                   : "other MPI calls");
  }
}

MpiRank::MpiRank(Sink& sink) : sink_(sink), rank_(number_in_name(sink.file())) {
  if (rank_.empty()) rank_ = "0";
}

void MpiRank::transfer(const MpiMoment& moment, MpiCall call, MpiBuffer buffer, std::uint64_t request) {
  Event io{.direction = call == MpiCall::send || call == MpiCall::isend ? Direction::write : Direction::read,
           .async = call == MpiCall::isend || call == MpiCall::irecv,
           .duration = moment.duration,
           .size = buffer.size,
           .address = buffer.address};
  if (!io.async || io.size == 0) return emit(moment, std::move(io));

  // A request in use again has finished, if only in a call whose outcome the trace does not show.
  wait({moment.start, {}, moment.thread}, {&request, 1});
  constexpr std::size_t most_outstanding = 65'536;
  if (tag_of_request_.size() == most_outstanding) {
    emit(moment, {.kind = EventKind::wait});
    tag_of_request_.clear();
  }
  io.tag = ++last_tag_;
  emit(moment, std::move(io));
  tag_of_request_[request] = last_tag_;
}

void MpiRank::exchange(const MpiMoment& moment, MpiBuffer sent, MpiBuffer received) {
  const std::uint64_t tag = ++last_tag_;
  emit(moment, {.async = true, .size = received.size, .address = received.address, .tag = tag});
  emit(moment, {.direction = Direction::write, .size = sent.size, .address = sent.address});
  emit(moment, {.kind = EventKind::wait, .duration = moment.duration, .tag = tag});
}

void MpiRank::wait(const MpiMoment& moment, std::span<const std::uint64_t> requests) {
  std::vector<std::uint64_t> tags;
  for (const std::uint64_t request : requests) {
    if (const auto entry = tag_of_request_.extract(request)) tags.push_back(entry.mapped());
  }
  for (const std::uint64_t tag : tags) {
    emit(moment,
         {.kind = EventKind::wait, .duration = tag == tags.back() ? moment.duration : Time{}, .tag = tag});
  }
}

std::optional<std::uint64_t> MpiRank::oldest(std::span<const std::uint64_t> requests) const {
  std::optional<std::uint64_t> oldest;
  for (const std::uint64_t request : requests) {
    const auto found = tag_of_request_.find(request);
    if (found != tag_of_request_.end() && (!oldest || found->second < tag_of_request_.at(*oldest)))
      oldest = request;
  }
  return oldest;
}

void MpiRank::emit(const MpiMoment& moment, Event event) {
  sink_.emit(moment.start,
             {.stream = moment.thread, .space = sink_.own_space(), .process_id = rank_, .rank = rank_},
             std::move(event));
}

std::vector<std::uint64_t> listed_numbers(std::string_view list) {
  std::vector<std::uint64_t> numbers;
  while (!list.empty()) {
    const std::size_t end = std::min(list.find_first_of(",; []"), list.size());
    // A null request may be negative, and must keep its place in the list.
    if (end > 0) numbers.push_back(to_integer(list.substr(0, end)).value_or(~std::uint64_t{0}));
    list.remove_prefix(std::min(end + 1, list.size()));
  }
  return numbers;
}

}  // namespace hcasim::traces
