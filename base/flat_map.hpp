#pragma once

#include <cstdint>
#include <utility>
#include <vector>

namespace hcasim {

/// A hash map from numbers, with open addressing, for the per-I/O path. Boost has one only from 1.81 on.
/// The largest 64-bit number cannot be a key.
template <typename Value>
class FlatMap {
 public:
  Value* find(std::uint64_t key) {
    Slot& slot = slots_[position(key)];
    return slot.key == key ? &slot.value : nullptr;
  }

  Value& operator[](std::uint64_t key) {
    if (4 * size_ >= mask_) [[unlikely]] {
      grow();
    }
    Slot& slot = slots_[position(key)];
    if (slot.key != key) {
      slot = {key, Value{}};
      ++size_;
    }
    return slot.value;
  }

  /// Erases the entry if `should_go(value)`, which may also change it.
  void erase_if(std::uint64_t key, auto should_go) {
    std::size_t hole = position(key);
    if (slots_[hole].key != key || !should_go(slots_[hole].value)) return;
    for (std::size_t next = (hole + 1) & mask_; slots_[next].key != unused; next = (next + 1) & mask_) {
      if (((next - home(slots_[next].key)) & mask_) < ((next - hole) & mask_)) continue;
      slots_[hole] = slots_[next];
      hole = next;
    }
    slots_[hole].key = unused;
    --size_;
  }
  void erase(std::uint64_t key) {
    erase_if(key, [](const Value& /*value*/) { return true; });
  }

  std::size_t size() const { return size_; }

 private:
  static constexpr std::uint64_t unused = ~std::uint64_t{0};
  struct Slot {
    std::uint64_t key = unused;
    Value value{};
  };

  std::size_t home(std::uint64_t key) const { return (key * 0x9E3779B97F4A7C15) >> shift_; }
  /// Where the key is, or where it would go.
  std::size_t position(std::uint64_t key) const {
    std::size_t index = home(key);
    while (slots_[index].key != key && slots_[index].key != unused) index = (index + 1) & mask_;
    return index;
  }

  [[gnu::cold, gnu::noinline]] void grow() {
    const std::vector<Slot> old = std::exchange(slots_, std::vector<Slot>(2 * slots_.size()));
    mask_ = slots_.size() - 1;
    --shift_;
    for (const Slot& slot : old) {
      if (slot.key != unused) slots_[position(slot.key)] = slot;
    }
  }

  std::vector<Slot> slots_ = std::vector<Slot>(16);
  std::size_t mask_ = 15;
  unsigned shift_ = 60;
  std::size_t size_ = 0;
};

}  // namespace hcasim
