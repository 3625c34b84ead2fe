#include "model/cache/lru_stack.hpp"

#include <utility>

namespace hcasim {

LruStack::LruStack(const std::vector<std::uint32_t>& sizes) {
  std::uint32_t above = 0;
  for (const std::uint32_t size : sizes) levels_.emplace_back().room = size - std::exchange(above, size);
}

inline void LruStack::enter(Node& node, std::uint32_t level) {
  node.level = level;
  levels_[level].lines.push_front(node);
  --levels_[level].room;
}

inline void LruStack::leave(Node& node) {
  node.in_level.unlink();
  ++levels_[std::exchange(node.level, no_level)].room;
}

inline LruStack::Node& LruStack::add(std::uint64_t line, std::uint32_t owner) {
  if (free_nodes_.empty()) free_nodes_.push_back(&nodes_.emplace_back());
  Node& node = *free_nodes_.back();
  free_nodes_.pop_back();
  node.line = line;
  if (owner >= lines_by_owner_.size()) lines_by_owner_.resize(owner + 1);
  lines_by_owner_[owner].push_front(node);
  return node;
}

/// The node is in no level.
inline void LruStack::discard(Node& node) {
  node.of_owner.unlink();
  nodes_by_line_.erase(node.line);
  free_nodes_.push_back(&node);
}

std::size_t LruStack::use(Place& place, std::uint32_t owner) {
  Node*& known = nodes_by_line_[place.line];
  const std::size_t missed = known != nullptr ? known->level : levels_.size();
  if (known != nullptr) {
    leave(*known);
  } else {
    known = &add(place.line, owner);
  }
  Node* sinking = place.node = known;
  for (std::uint32_t level = 0; level < levels_.size(); ++level) {
    Node* displaced = levels_[level].room == 0 ? &levels_[level].lines.back() : nullptr;
    if (displaced != nullptr) leave(*displaced);
    enter(*sinking, level);
    if (displaced == nullptr) return missed;
    sinking = displaced;
  }
  discard(*sinking);
  return missed;
}

void LruStack::remove(Node& node) {
  leave(node);
  discard(node);
}

void LruStack::clear() {
  for (Level& level : levels_) {
    while (!level.lines.empty()) remove(level.lines.front());
  }
}

}  // namespace hcasim
