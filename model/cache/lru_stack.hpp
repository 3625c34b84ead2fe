#pragma once

#include <boost/intrusive/list.hpp>
#include <cstdint>
#include <deque>
#include <vector>

#include "base/flat_map.hpp"

namespace hcasim {

/// Fully associative LRU caches of several sizes at once, as one stack of lines that is cut into levels. A
/// cache holds the levels down to its size. A line that is removed leaves a gap in its level, which the next
/// line to sink that far fills, so every size behaves as it would by itself.
class LruStack {
  struct Node;

 public:
  /// A line, and where it was when it was last used, which usually saves looking for it.
  struct Place {
    std::uint64_t line = 0;
    Node* node = nullptr;
  };

  /// `sizes` are in lines, and rise.
  explicit LruStack(const std::vector<std::uint32_t>& sizes);

  bool holds(std::uint64_t line) { return nodes_by_line_.find(line) != nullptr; }
  /// Uses a line. Returns how many of the sizes, from the smallest on, did not hold it.
  std::size_t use(Place& place, std::uint32_t owner);
  /// The same for a place that `use` has filled in.
  [[gnu::always_inline]] void use_again(Place& place, std::uint32_t owner) {
    Node& node = *place.node;
    if (node.line == place.line && node.level == 0) [[likely]] {
      List<&Node::in_level>& top = levels_.front().lines;
      top.splice(top.begin(), top, top.iterator_to(node));
    } else {
      use(place, owner);
    }
  }
  void remove_lines_of(std::uint32_t owner) {
    while (owner < lines_by_owner_.size() && !lines_by_owner_[owner].empty())
      remove(lines_by_owner_[owner].front());
  }
  void clear();

 private:
  using Hook = boost::intrusive::list_member_hook<boost::intrusive::link_mode<boost::intrusive::auto_unlink>>;
  struct Node {
    std::uint64_t line = 0;
    std::uint32_t level = 0;
    Hook in_level;
    Hook of_owner;
  };
  template <Hook Node::* hook>
  using List = boost::intrusive::list<Node, boost::intrusive::member_hook<Node, Hook, hook>,
                                      boost::intrusive::constant_time_size<false>>;
  struct Level {
    std::uint32_t room = 0;
    List<&Node::in_level> lines;  ///< From the most to the least recently used.
  };
  static constexpr std::uint32_t no_level = ~std::uint32_t{0};

  Node& add(std::uint64_t line, std::uint32_t owner);
  void remove(Node& node);
  void discard(Node& node);
  void enter(Node& node, std::uint32_t level);
  void leave(Node& node);

  std::deque<Node> nodes_;
  std::vector<Node*> free_nodes_;
  std::vector<Level> levels_;
  std::vector<List<&Node::of_owner>> lines_by_owner_;
  FlatMap<Node*> nodes_by_line_;
};

}  // namespace hcasim
