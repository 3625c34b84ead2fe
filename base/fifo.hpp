#pragma once

#include <algorithm>
#include <cstddef>
#include <vector>

namespace hcasim {

/// A growing ring that never destroys an element, so the buffers inside one are there to be used again.
/// That keeps allocation out of the per-I/O path, which neither std::deque nor boost::circular_buffer does.
template <typename T>
class Fifo {
 public:
  bool empty() const { return size_ == 0; }
  std::size_t size() const { return size_; }

  T& operator[](std::size_t index) { return slots_[(head_ + index) & mask_]; }
  const T& operator[](std::size_t index) const { return slots_[(head_ + index) & mask_]; }
  T& front() { return slots_[head_]; }
  T& back() { return (*this)[size_ - 1]; }

  /// Adds an element that still holds whatever it last held. References to the others may become invalid.
  T& push() {
    if (size_ == capacity_) [[unlikely]] {
      grow();
    }
    return (*this)[size_++];
  }
  void push(const T& value) { push() = value; }
  void pop() {
    head_ = (head_ + 1) & mask_;
    --size_;
  }
  void clear() { size_ = 0; }

 private:
  [[gnu::cold, gnu::noinline]] void grow() {
    std::rotate(slots_.begin(), slots_.begin() + static_cast<std::ptrdiff_t>(head_), slots_.end());
    head_ = 0;
    capacity_ = std::max<std::size_t>(2, 2 * capacity_);
    mask_ = capacity_ - 1;
    slots_.resize(capacity_);
  }

  std::vector<T> slots_;
  std::size_t head_ = 0;
  std::size_t size_ = 0;
  std::size_t capacity_ = 0;
  std::size_t mask_ = 0;
};

}  // namespace hcasim
