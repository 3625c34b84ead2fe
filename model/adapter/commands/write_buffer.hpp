#pragma once

#include <deque>
#include <functional>
#include <vector>

#include "base/memory_types.hpp"
#include "firmware_cmds/abi/registers.hpp"
#include "model/kernel.hpp"

namespace hcasim {

/// Keeps software's writes from reaching the adapter while it waits in the middle of a DMA. Software cannot
/// be made to wait instead: it may hold the very bus that the DMA is waiting for.
class WriteBuffer {
 public:
  using Apply = std::function<void(Bar bar, std::uint64_t offset, ConstBytes data)>;

  explicit WriteBuffer(Apply apply) : apply_(std::move(apply)), timer_([this] { apply_due(); }) {}

  void push(Bar bar, std::uint64_t offset, ConstBytes data, Time arrival);
  Time last_arrival() const { return last_arrival_; }
  /// Changes what a read found to what it would have, had the writes that are still here been applied.
  void overlay(Bar bar, std::uint64_t offset, Bytes found) const;

 private:
  struct Write {
    Time arrival;
    Bar bar;
    std::uint64_t offset;
    std::vector<std::byte> data;
  };

  void apply_due();

  Apply apply_;
  Timer timer_;
  std::deque<Write> writes_;
  Time last_arrival_;
};

}  // namespace hcasim
