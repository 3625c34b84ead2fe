#include "traces/formats/otf2/collective_sizes.hpp"

#include <algorithm>

namespace hcasim::traces {
namespace {

__extension__ using WideBytes = unsigned __int128;

using TotalField = std::uint64_t Otf2Totals::*;

std::uint64_t divided_up(std::uint64_t bytes, std::uint64_t parts) {
  return bytes / parts + (bytes % parts == 0 ? 0 : 1);
}

std::uint64_t largest_total(std::span<const Otf2Totals> totals, TotalField field) {
  std::uint64_t largest = 0;
  for (const Otf2Totals& member : totals) largest = std::max(largest, member.*field);
  return largest;
}

std::vector<std::uint64_t> each_total(std::span<const Otf2Totals> totals, TotalField field,
                                      std::uint64_t parts) {
  std::vector<std::uint64_t> sizes;
  for (const Otf2Totals& member : totals) sizes.push_back(divided_up(member.*field, parts));
  return sizes;
}

/// What a member sent is shared among the receivers in proportion to what they received.
void share_alltoallv(CollectiveCall& part, const Otf2Totals& own, std::span<const Otf2Totals> totals) {
  WideBytes all = 0;
  for (const Otf2Totals& member : totals) all += member.received;
  const auto share = [&](const Otf2Totals& sender, const Otf2Totals& receiver) {
    return all == 0 ? 0 : static_cast<std::uint64_t>(WideBytes{sender.sent} * receiver.received / all);
  };
  for (const Otf2Totals& other : totals) {
    part.sizes.push_back(share(own, other));
    part.receive_sizes.push_back(share(other, own));
  }
}

void set_rooted_blocks(CollectiveCall& part, std::uint32_t position, std::span<const Otf2Totals> totals,
                       TotalField field) {
  if (part.members[position] == part.root) {
    part.sizes = each_total(totals, field, 1);
  } else {
    part.size = totals[position].*field;
  }
}

}  // namespace

void set_sizes_from_totals(CollectiveCall& part, std::uint32_t position, std::span<const Otf2Totals> totals) {
  using enum CollectiveOp;
  constexpr TotalField sent = &Otf2Totals::sent;
  constexpr TotalField received = &Otf2Totals::received;
  const std::uint64_t members = totals.size();
  switch (part.op) {
    case barrier:
      break;
    case bcast:
    case scatter:
      part.size = largest_total(totals, received);
      break;
    case reduce:
    case gather:
      part.size = largest_total(totals, sent);
      break;
    case allreduce:
    case allgather:
    case alltoall:
    case reduce_scatter_block:
    case scan:
      part.size = divided_up(largest_total(totals, received), members);
      break;
    case exscan:
      part.size = divided_up(largest_total(totals, received), std::max<std::uint64_t>(members - 1, 1));
      break;
    case gatherv:
      return set_rooted_blocks(part, position, totals, sent);
    case scatterv:
      return set_rooted_blocks(part, position, totals, received);
    case allgatherv:
      part.sizes = each_total(totals, sent, members);
      break;
    case reduce_scatter:
      part.sizes = each_total(totals, received, members);
      break;
    case alltoallv:
      return share_alltoallv(part, totals[position], totals);
  }
}

}  // namespace hcasim::traces
