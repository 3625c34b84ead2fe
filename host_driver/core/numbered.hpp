#pragma once

#include <algorithm>
#include <cstdint>
#include <optional>
#include <vector>

#include "firmware_cmds/abi/chip.hpp"
#include "host_driver/core/number_set.hpp"

namespace hcasim {

/// Gives PDs, CQs or QPs the lowest free number, and finds the object that an event or a CQE names.
template <typename Number, typename Object>
class Numbered {
 public:
  Numbered(std::uint32_t first, std::uint32_t bound)
      : first_(first), free_(NumberSet::from(first, bound)), usable_(free_.size()) {}

  std::optional<Number> add(Object* object) {
    const auto number = free_.take_lowest();
    if (!number) return std::nullopt;
    objects_.resize(std::max<std::size_t>(objects_.size(), *number - first_ + 1));
    objects_[*number - first_] = object;
    return Number{*number};
  }
  void remove(Number number) {
    objects_[position(number)] = nullptr;
    free_.insert(raw(number));
  }
  Object* find(Number number) const {
    return position(number) < objects_.size() ? objects_[position(number)] : nullptr;
  }

  /// Counts from 0.
  std::uint32_t position(Number number) const { return raw(number) - first_; }
  std::uint32_t allocated() const { return usable_ - free_.size(); }

 private:
  std::uint32_t first_;
  NumberSet free_;
  std::uint32_t usable_;
  std::vector<Object*> objects_;
};

}  // namespace hcasim
