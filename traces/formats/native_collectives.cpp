#include "traces/formats/native_collectives.hpp"

#include <fmt/core.h>

#include "traces/formats/native_words.hpp"
#include "traces/mpi/rank_list.hpp"
#include "traces/reading/fields.hpp"

namespace hcasim::traces {
namespace {

std::vector<std::uint64_t> read_member_sizes(std::string_view list, const Members& members) {
  std::vector<std::uint64_t> sizes;
  while (!list.empty()) sizes.push_back(size_with_unit(take_until(list, ','), 1, a_native_size));
  if (sizes.size() != members.size()) {
    throw BadRecord(fmt::format("found a list of {} sizes, expected one for each of the {} members",
                                sizes.size(), members.size()));
  }
  return sizes;
}

std::string member_sizes_text(const std::vector<std::uint64_t>& sizes) {
  std::string text;
  for (const std::uint64_t size : sizes) text += fmt::format("{}{}", text.empty() ? "" : ",", size);
  return text;
}

void expect_field_if(bool needed, bool given, std::string_view field, CollectiveOp op) {
  if (needed && !given)
    throw BadRecord(fmt::format("found no {}=, which {} needs", field, collective_name(op)));
  if (given && !needed)
    throw BadRecord(fmt::format("found {}=, which {} does not take", field, collective_name(op)));
}

void expect_member(const Members& members, Rank rank, std::string_view role) {
  if (members.position_of(rank)) return;
  throw BadRecord(fmt::format("found {} {}, expected one of the collective's members", role, rank));
}

}  // namespace

bool CollectiveWords::take_field(std::string_view key, std::string_view value) {
  if (is(key, "root")) {
    root = value;
  } else if (is(key, "members")) {
    members = value;
  } else if (is(key, "receives")) {
    receives = value;
  } else if (is(key, "receive_address")) {
    receive_address = value;
  } else {
    return false;
  }
  return true;
}

CollectiveCall NativeCollectives::read(const CollectiveWords& words, Rank rank,
                                       std::optional<std::uint32_t> world_size) {
  if (contains(words.sizes, "=")) bad_field(words.sizes, a_native_size);
  CollectiveCall call{.op = words.op, .members = members_of(words, world_size)};
  expect_member(call.members, rank, "process");
  expect_field_if(has_root(call.op), words.root.has_value(), "root", call.op);
  expect_field_if(call.op == CollectiveOp::alltoallv, words.receives.has_value(), "receives", call.op);
  if (words.root) {
    call.root = read_rank(*words.root, world_size.value_or(max_ranks), "the root");
    expect_member(call.members, call.root, "root");
  }
  if (lists_sizes(call.op, rank == call.root)) {
    call.sizes = read_member_sizes(words.sizes, call.members);
  } else if (call.op != CollectiveOp::barrier) {
    if (contains(words.sizes, ",")) bad_field(words.sizes, "one size, such as 4096 or 32KiB");
    call.size = size_with_unit(words.sizes, 1, a_native_size);
  }
  if (words.receives) call.receive_sizes = read_member_sizes(*words.receives, call.members);
  if (words.receive_address)
    call.receive_address = VirtualAddress{integer_field(*words.receive_address, "an address")};
  return call;
}

const Members& NativeCollectives::members_of(const CollectiveWords& words,
                                             std::optional<std::uint32_t> world_size) {
  if (!words.members && !world_size)
    throw BadRecord("found a collective without members=, expected that or an earlier line 'ranks N'");
  const std::string text = words.members ? std::string(*words.members) : fmt::format("0-{}", *world_size - 1);
  if (const auto known = known_members_.find(text); known != known_members_.end()) return known->second;
  constexpr std::size_t most_known = 1024;
  if (known_members_.size() == most_known) known_members_.clear();
  return known_members_.emplace(text, read_rank_list(text, world_size.value_or(max_ranks))).first->second;
}

std::string native_collective_text(const CollectiveCall& call, const Members& world) {
  std::string text(collective_name(call.op));
  if (!call.sizes.empty()) {
    text += " " + member_sizes_text(call.sizes);
  } else if (call.op != CollectiveOp::barrier) {
    text += fmt::format(" {}", call.size);
  }
  if (!call.receive_sizes.empty()) text += " receives=" + member_sizes_text(call.receive_sizes);
  if (has_root(call.op)) text += fmt::format(" root={}", call.root);
  if (call.members != world) text += " members=" + rank_list_text(call.members.ranks());
  if (call.send_address) text += fmt::format(" address={:#x}", call.send_address->value);
  if (call.receive_address) text += fmt::format(" receive_address={:#x}", call.receive_address->value);
  return text;
}

}  // namespace hcasim::traces
