#include "testbench/protocol/recorded_keys.hpp"

#include <algorithm>
#include <utility>

#include "base/random.hpp"

namespace hcasim {

/// A treap in the order of the keys' starts. Each node knows the furthest end and the latest serial beneath
/// it.
struct RecordedKeyIndex::Node {
  explicit Node(RecordedKey& held) : key(held) { summarize(); }

  std::uint64_t priority() const { return mix_bits(key.serial); }
  bool is_before(const RecordedKey& other) const {
    return std::pair(key.start, key.serial) < std::pair(other.start, other.serial);
  }

  void summarize() {
    furthest_end = key.start + key.length;
    latest_serial = key.serial;
    for (const Node* child : {lower.get(), higher.get()}) {
      if (child == nullptr) continue;
      furthest_end = std::max(furthest_end, child->furthest_end);
      latest_serial = std::max(latest_serial, child->latest_serial);
    }
  }

  /// Into the nodes before `key`, and the others.
  static std::pair<Tree, Tree> split(Tree tree, const RecordedKey& key) {
    if (!tree) return {};
    Tree other;
    if (tree->is_before(key)) {
      std::tie(tree->higher, other) = split(std::move(tree->higher), key);
      tree->summarize();
      return {std::move(tree), std::move(other)};
    }
    std::tie(other, tree->lower) = split(std::move(tree->lower), key);
    tree->summarize();
    return {std::move(other), std::move(tree)};
  }

  /// All of `first` is before all of `second`.
  static Tree join(Tree first, Tree second) {
    if (!first) return second;
    if (!second) return first;
    if (first->priority() > second->priority()) {
      first->higher = join(std::move(first->higher), std::move(second));
      first->summarize();
      return first;
    }
    second->lower = join(std::move(first), std::move(second->lower));
    second->summarize();
    return second;
  }

  static void erase(Tree& tree, const RecordedKey& key) {
    if (!tree) return;
    if (&tree->key == &key) {
      tree = join(std::move(tree->lower), std::move(tree->higher));
      return;
    }
    erase(tree->is_before(key) ? tree->higher : tree->lower, key);
    tree->summarize();
  }

  RecordedKey& key;
  Tree lower;
  Tree higher;
  VirtualAddress furthest_end;
  std::uint64_t latest_serial = 0;
};

/// Takes the more promising subtree first, and leaves out any that cannot beat the best key so far.
class RecordedKeyIndex::Search {
 public:
  explicit Search(const Buffer& buffer) : buffer_(buffer) {}

  void visit(const Node* node) {
    if (node == nullptr || promise_of(node) <= best_merit_) return;
    if (node->key.start > buffer_.address) return visit(node->lower.get());
    if (const Merit own = merit(node->key.start + node->key.length, node->key.serial); own > best_merit_) {
      best_merit_ = own;
      best_ = &node->key;
    }
    const Node* first = node->lower.get();
    const Node* second = node->higher.get();
    if (promise_of(second) > promise_of(first)) std::swap(first, second);
    visit(first);
    visit(second);
  }

  RecordedKey* best() const { return best_; }

 private:
  /// The bytes of the buffer that a key reaches, and then its serial.
  using Merit = std::pair<std::uint64_t, std::uint64_t>;

  /// Of a key that starts at or before the buffer.
  Merit merit(VirtualAddress end, std::uint64_t serial) const {
    if (end <= buffer_.address) return {};
    return {std::min(buffer_.length, end - buffer_.address), serial};
  }
  Merit promise_of(const Node* node) const {
    return node == nullptr ? Merit{} : merit(node->furthest_end, node->latest_serial);
  }

  const Buffer& buffer_;
  RecordedKey* best_ = nullptr;
  Merit best_merit_;
};

RecordedKeyIndex::RecordedKeyIndex() = default;

RecordedKeyIndex::~RecordedKeyIndex() = default;

void RecordedKeyIndex::add(RecordedKey& key) {
  key.serial = ++serial_;
  Tree& tree = by_rights_[key.rights];
  auto [before, after] = Node::split(std::move(tree), key);
  tree = Node::join(Node::join(std::move(before), std::make_unique<Node>(key)), std::move(after));
}

void RecordedKeyIndex::remove(const RecordedKey& key) { Node::erase(by_rights_[key.rights], key); }

RecordedKey* RecordedKeyIndex::best_for(const Buffer& buffer, Access rights) const {
  Search search(buffer);
  for (const auto& [granted, tree] : by_rights_) {
    if ((granted & rights) == rights) search.visit(tree.get());
  }
  return search.best();
}

}  // namespace hcasim
