#include "traces/formats/mpi_calls/call.hpp"

namespace hcasim::traces {
namespace {

using MpiForm = MpiFunction::Form;

std::optional<MpiFunction> classify_mpi_transfer(std::string_view name) {
  if (is_one_of(name, {"sendrecv", "sendrecv_replace"})) return MpiFunction{MpiCallKind::sendrecv};
  MpiForm form = MpiForm::blocking;
  if (begins(name, "i")) {
    form = MpiForm::immediate;
    name.remove_prefix(1);
  } else if (constexpr std::string_view suffix = "_init"; ends(name, suffix)) {
    form = MpiForm::persistent;
    name.remove_suffix(suffix.size());
  }
  if (is(name, "recv")) return MpiFunction{MpiCallKind::recv, form};
  if (!is_one_of(name, {"send", "bsend", "ssend", "rsend"})) return std::nullopt;
  return MpiFunction{MpiCallKind::send, form, is(name, "bsend")};
}

std::optional<MpiFunction> classify_mpi_collective(std::string_view name) {
  const MpiForm form = begins(name, "i") ? MpiForm::immediate : MpiForm::blocking;
  if (form == MpiForm::immediate) name.remove_prefix(1);
  if (const std::optional<CollectiveOp> op = collective_named(name))
    return MpiFunction{.kind = MpiCallKind::collective, .form = form, .op = *op};
  if (begins(name, "neighbor_") || is(name, "alltoallw"))
    return MpiFunction{MpiCallKind::unreplayed_collective};
  return std::nullopt;
}

MpiCallKind kind_of_other_mpi_call(std::string_view name) {
  if (is_one_of(name, {"wait", "waitall"})) return MpiCallKind::wait;
  if (is_one_of(name, {"waitany", "waitsome"})) return MpiCallKind::wait_some;
  if (is_one_of(name, {"test", "testall", "testany", "testsome"})) return MpiCallKind::test;
  if (is_one_of(name, {"start", "startall"})) return MpiCallKind::start;
  if (is(name, "cancel")) return MpiCallKind::cancel;
  if (is(name, "request_free")) return MpiCallKind::free_request;
  for (const std::string_view family : {"comm_", "group_", "cart_", "graph_", "dist_graph_", "intercomm_"}) {
    if (begins(name, family)) return MpiCallKind::communicator;
  }
  const bool moves_data = is_one_of(name, {"put", "get", "accumulate", "mrecv", "imrecv"}) ||
                          begins(name, "file_read") || begins(name, "file_write");
  return moves_data ? MpiCallKind::unreplayed_transfer : MpiCallKind::other;
}

/// Empty if the side has no count for each member.
std::vector<std::uint64_t> bytes_by_member(const MpiSide& side, const Members& members) {
  std::vector<std::uint64_t> sizes;
  if (!side.element_size || side.counts.size() != members.size()) return sizes;
  for (const std::int64_t count : side.counts) {
    if (count < 0) return {};
    sizes.push_back(saturated_product(static_cast<std::uint64_t>(count), *side.element_size));
  }
  return sizes;
}

/// The side whose arguments count for this member, even with MPI_IN_PLACE.
const MpiSide& significant_side(const MpiCall& call, bool is_root) {
  using enum CollectiveOp;
  const CollectiveOp op = call.function.op;
  if (op == gather || op == gatherv) return is_root ? call.received : call.sent;
  if (op == scatter || op == scatterv) return is_root ? call.sent : call.received;
  return op == alltoallv ? call.sent : call.received;
}

std::optional<std::int64_t> to_signed_integer(std::string_view text) {
  const bool negative = text.starts_with('-');
  const std::optional<std::uint64_t> size = to_integer(text.substr(negative ? 1 : 0));
  if (!size) return std::nullopt;
  return static_cast<std::int64_t>(negative ? 0 - *size : *size);
}

}  // namespace

MpiFunction classify_mpi_call(std::string_view name) {
  if (!begins(name, "mpi_")) return {};
  name.remove_prefix(4);
  if (const std::optional<MpiFunction> transfer = classify_mpi_transfer(name)) return *transfer;
  return classify_mpi_collective(name).value_or(MpiFunction{kind_of_other_mpi_call(name)});
}

std::optional<std::uint64_t> MpiSide::bytes() const {
  if (!count || !element_size) return std::nullopt;
  return saturated_product(*count, *element_size);
}

std::optional<CollectiveCall> collective_part(const MpiCall& call, const Members& members, Rank rank) {
  if (!members.position_of(rank)) return std::nullopt;
  CollectiveCall part{.op = call.function.op, .members = members};
  if (part.op == CollectiveOp::barrier) return part;
  if (has_root(part.op)) {
    if (!call.root || *call.root < 0 || *call.root >= members.size()) return std::nullopt;
    part.root = members[static_cast<std::uint32_t>(*call.root)];
  }
  part.send_address = call.sent.address;
  part.receive_address = call.received.address;
  const MpiSide& side = significant_side(call, rank == part.root);
  if (!lists_sizes(part.op, rank == part.root)) {
    if (!side.bytes()) return std::nullopt;
    part.size = side.bytes().value();
    return part;
  }
  part.sizes = bytes_by_member(side, members);
  if (part.op == CollectiveOp::alltoallv) {
    part.receive_sizes = bytes_by_member(call.received, members);
    if (part.receive_sizes.empty()) return std::nullopt;
  }
  if (part.sizes.empty()) return std::nullopt;
  return part;
}

void skip_unknown_collective(Sink& sink) {
  sink.skip("collectives whose members or sizes are unknown, and whose time counts as compute");
  sink.recording().has_gaps = true;
}

void skip_unreplayed_collective(Sink& sink) {
  sink.skip("collectives of a kind that is not replayed, whose time counts as compute");
}

std::int64_t signed_field(std::string_view text, std::string_view expected) {
  const std::optional<std::int64_t> number = to_signed_integer(first_word(text));
  if (!number) bad_field(text, expected);
  return *number;
}

std::vector<std::int64_t> listed_numbers(std::string_view list) {
  std::vector<std::int64_t> numbers;
  while (!list.empty()) {
    const std::size_t end = std::min(list.find_first_of(",; []"), list.size());
    if (end > 0) numbers.push_back(to_signed_integer(list.substr(0, end)).value_or(-1));
    list.remove_prefix(std::min(end + 1, list.size()));
  }
  return numbers;
}

std::vector<std::uint64_t> listed_handles(std::string_view list) {
  const std::vector<std::int64_t> numbers = listed_numbers(list);
  return {numbers.begin(), numbers.end()};
}

}  // namespace hcasim::traces
