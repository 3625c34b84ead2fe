#pragma once

#include <array>
#include <atomic>
#include <cstdlib>
#include <new>

#include "bridges/record/preload/symbols.hpp"

namespace hcasim::record {

/// A value of ours for each of some objects of the program. It takes no lock, and never frees a value: the
/// next object at the same address gets the same one.
template <typename Value>
class SideTable {
 public:
  Value* find(const void* object) const {
    for (Node* node = bucket_of(object).load(); node != nullptr; node = node->next) {
      if (node->object == object) return &node->value;
    }
    return nullptr;
  }

  Value& find_or_add(const void* object) {
    if (Value* found = find(object)) return *found;
    void* memory = std::malloc(sizeof(Node));
    if (memory == nullptr) out_of_memory();
    Node* node = new (memory) Node{object, bucket_of(object).load()};
    while (!bucket_of(object).compare_exchange_weak(node->next, node)) {
    }
    return node->value;
  }

 private:
  struct Node {
    const void* object = nullptr;
    Node* next = nullptr;
    Value value{};
  };

  std::atomic<Node*>& bucket_of(const void* object) const {
    return buckets_[as_number(object) % buckets_.size()];
  }

  mutable std::array<std::atomic<Node*>, 4093> buckets_{};
};

}  // namespace hcasim::record
