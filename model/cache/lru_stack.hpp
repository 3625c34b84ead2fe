#pragma once

#include <cstdint>
#include <vector>

#include "base/flat_map.hpp"

namespace hcasim {

/// Fully associative LRU caches of several sizes at once, as one stack of lines that is cut into levels. A
/// cache holds the levels down to its size. A line that is removed leaves a gap in its level, which the next
/// line to sink that far fills, so every size behaves as it would by itself.
class LruStack {
 public:
  /// `sizes` are in lines, and rise.
  explicit LruStack(const std::vector<std::uint32_t>& sizes);

  bool holds(std::uint64_t line) { return nodes_by_line_.find(line) != nullptr; }
  /// Uses a line. Returns how many of the sizes, from the smallest on, did not hold it.
  std::size_t use(std::uint64_t line, std::uint32_t owner);
  void remove_lines_of(std::uint32_t owner);
  void clear();

 private:
  using Link = std::uint32_t;
  static constexpr Link none = ~Link{0};

  struct Neighbours {
    Link previous = none;
    Link next = none;
  };
  struct Node {
    std::uint64_t line = 0;
    std::uint32_t owner = 0;
    std::uint32_t level = 0;
    Neighbours in_level;
    Neighbours of_owner;
  };
  /// From its most to its least recently used line.
  struct Level {
    std::uint32_t room = 0;
    Link first = none;
    Link last = none;
  };

  Link add(std::uint64_t line, std::uint32_t owner);
  void discard(Link node);
  void enter(Link node, std::uint32_t level);
  void leave(Link node);

  std::vector<Level> levels_;
  std::vector<Node> nodes_;
  std::vector<Link> free_nodes_;
  std::vector<Link> first_of_owner_;
  FlatMap<Link> nodes_by_line_;
};

}  // namespace hcasim
