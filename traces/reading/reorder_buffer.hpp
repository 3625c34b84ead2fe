#pragma once

#include <algorithm>
#include <cstdint>
#include <deque>
#include <vector>

#include "traces/event.hpp"
#include "traces/reading/fields.hpp"

namespace hcasim::traces {

/// An event as its file has it. Its stream and process are numbered in the order of reading.
struct Record {
  Stamp stamp = 0;
  std::uint64_t sequence = 0;
  std::uint64_t line = 0;
  /// How much later the file has it: a receive may be logged where it completes, and replayed where it began.
  Time logged_after;
  Event event;
};

/// Hands records out by time, and those of one time in the order they came. Most come in order and only pass
/// through a queue.
class ReorderBuffer {
 public:
  /// The memory held, counted in plain records.
  std::size_t load() const { return load_; }

  void push(Record&& record) {
    record.sequence = pushed_++;
    load_ += load_of(record);
    if (in_order_.empty() || record.stamp >= in_order_.back().stamp) {
      in_order_.push_back(std::move(record));
    } else {
      stragglers_.push_back(std::move(record));
      std::push_heap(stragglers_.begin(), stragglers_.end(), later);
    }
  }

  const Record& earliest() const { return straggler_is_next() ? stragglers_.front() : in_order_.front(); }

  void pop(Record& record) {
    if (straggler_is_next()) {
      std::pop_heap(stragglers_.begin(), stragglers_.end(), later);
      record = std::move(stragglers_.back());
      stragglers_.pop_back();
    } else {
      record = std::move(in_order_.front());
      in_order_.pop_front();
    }
    load_ -= load_of(record);
  }

 private:
  static std::size_t load_of(const Record& record) {
    return 1 + record.event.layout.size() * sizeof(LayoutPiece) / sizeof(Record);
  }
  static bool later(const Record& a, const Record& b) {
    return a.stamp != b.stamp ? a.stamp > b.stamp : a.sequence > b.sequence;
  }
  bool straggler_is_next() const {
    return !stragglers_.empty() && (in_order_.empty() || later(in_order_.front(), stragglers_.front()));
  }

  std::deque<Record> in_order_;
  std::vector<Record> stragglers_;  ///< A heap.
  std::uint64_t pushed_ = 0;
  std::size_t load_ = 0;
};

}  // namespace hcasim::traces
