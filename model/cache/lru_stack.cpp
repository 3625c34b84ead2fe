#include "model/cache/lru_stack.hpp"

#include <utility>

namespace hcasim {

LruStack::LruStack(const std::vector<std::uint32_t>& sizes) {
  std::uint32_t above = 0;
  for (const std::uint32_t size : sizes) levels_.push_back({.room = size - std::exchange(above, size)});
}

std::size_t LruStack::use(std::uint64_t line, std::uint32_t owner) {
  const Link* found = nodes_by_line_.find(line);
  const std::size_t missed = found != nullptr ? nodes_[*found].level : levels_.size();
  Link sinking = found != nullptr ? *found : add(line, owner);
  if (found != nullptr) leave(sinking);
  for (std::uint32_t level = 0; level < levels_.size(); ++level) {
    const Link displaced = levels_[level].room == 0 ? levels_[level].last : none;
    if (displaced != none) leave(displaced);
    enter(sinking, level);
    if (displaced == none) return missed;
    sinking = displaced;
  }
  discard(sinking);
  return missed;
}

void LruStack::remove_lines_of(std::uint32_t owner) {
  while (owner < first_of_owner_.size() && first_of_owner_[owner] != none) {
    leave(first_of_owner_[owner]);
    discard(first_of_owner_[owner]);
  }
}

void LruStack::clear() {
  for (const Level& level : levels_) {
    while (level.first != none) {
      const Link node = level.first;
      leave(node);
      discard(node);
    }
  }
}

LruStack::Link LruStack::add(std::uint64_t line, std::uint32_t owner) {
  if (free_nodes_.empty()) {
    free_nodes_.push_back(static_cast<Link>(nodes_.size()));
    nodes_.emplace_back();
  }
  const Link node = free_nodes_.back();
  free_nodes_.pop_back();
  if (owner >= first_of_owner_.size()) first_of_owner_.resize(owner + 1, none);
  const Link next = std::exchange(first_of_owner_[owner], node);
  if (next != none) nodes_[next].of_owner.previous = node;
  nodes_[node] = {.line = line, .owner = owner, .of_owner = {none, next}};
  nodes_by_line_[line] = node;
  return node;
}

/// The node is in no level.
void LruStack::discard(Link node) {
  const auto [previous, next] = nodes_[node].of_owner;
  Link& link_to_it = previous != none ? nodes_[previous].of_owner.next : first_of_owner_[nodes_[node].owner];
  link_to_it = next;
  if (next != none) nodes_[next].of_owner.previous = previous;
  nodes_by_line_.erase(nodes_[node].line);
  free_nodes_.push_back(node);
}

inline void LruStack::enter(Link node, std::uint32_t level) {
  Level& entered = levels_[level];
  nodes_[node].level = level;
  nodes_[node].in_level = {none, entered.first};
  Link& link_back = entered.first != none ? nodes_[entered.first].in_level.previous : entered.last;
  link_back = node;
  entered.first = node;
  --entered.room;
}

inline void LruStack::leave(Link node) {
  Level& left = levels_[nodes_[node].level];
  const auto [previous, next] = nodes_[node].in_level;
  Link& link_forward = previous != none ? nodes_[previous].in_level.next : left.first;
  Link& link_back = next != none ? nodes_[next].in_level.previous : left.last;
  link_forward = next;
  link_back = previous;
  ++left.room;
}

}  // namespace hcasim
