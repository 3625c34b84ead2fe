#include "testbench/audit/linger.hpp"

#include <algorithm>

namespace hcasim {

Linger::Waiting& Linger::waiting_for(GrantId id) {
  const auto index = static_cast<std::size_t>(id);
  if (index >= waiting_.size()) waiting_.resize(index + 1);
  return waiting_[index];
}

void Linger::add_to_batch(KeyNumber key, Time at, std::uint64_t ios) {
  // A holder with many live keys is an FMR that has been remapped, and those keys all die together.
  constexpr std::size_t most_batches = 4;
  std::vector<Batch>& batches = waiting_for(key.id).batches;
  if (batches.empty() || (batches.back().number != key.number && batches.size() < most_batches)) {
    batches.push_back({.earliest = at});
  }
  Batch& batch = batches.back();
  batch.number = std::max(batch.number, key.number);
  batch.ios += ios;
  batch.later_us += static_cast<double>(ios) * (at - batch.earliest).us();
}

void Linger::returned(std::span<const KeyNumber> keys, Time at) {
  constexpr std::size_t most_memberships = 65536;
  ++ios_;
  if (keys.size() < 2 || memberships_ + keys.size() > most_memberships) {
    for (const KeyNumber& key : keys) add_to_batch(key, at, &key == &keys.back() ? 1 : 0);
    return;
  }
  if (free_groups_.empty()) {
    free_groups_.push_back(static_cast<std::uint32_t>(groups_.size()));
    groups_.emplace_back();
  }
  const std::uint32_t group = free_groups_.back();
  free_groups_.pop_back();
  groups_[group] = {at, keys.size()};
  memberships_ += keys.size();
  for (const KeyNumber& key : keys) waiting_for(key.id).groups.push_back({key.number, group});
}

void Linger::count(const Batch& batch, Time end) {
  const double longest = std::max((end - batch.earliest).us(), 0.0);
  max_us_ = std::max(max_us_, longest);
  sum_us_ += std::max(longest * static_cast<double>(batch.ios) - batch.later_us, 0.0);
}

void Linger::revoked(KeyNumber newest, Time at) {
  Waiting& waiting = waiting_for(newest.id);
  std::erase_if(waiting.batches, [&](const Batch& batch) {
    if (batch.number <= newest.number) count(batch, at);
    return batch.number <= newest.number;
  });
  memberships_ -= std::erase_if(waiting.groups, [&](const Membership& member) {
    if (member.number > newest.number) return false;
    Group& group = groups_[member.group];
    if (--group.keys_left == 0) {
      count({.ios = 1, .earliest = group.returned}, at);
      free_groups_.push_back(member.group);
    }
    return true;
  });
}

void Linger::end_all(Time at) {
  for (std::size_t id = 0; id < waiting_.size(); ++id)
    revoked({static_cast<GrantId>(id), ~std::uint64_t{0}}, at);
}

Linger::Totals Linger::totals(Time end) const {
  Linger ended = *this;
  ended.end_all(end);
  return {ios_ == 0 ? 0 : ended.sum_us_ / static_cast<double>(ios_), ended.max_us_, ios_, max_us_};
}

}  // namespace hcasim
