#pragma once

#include <map>
#include <span>
#include <string>

#include "base/error.hpp"

namespace hcasim {

/// The files that each run reads afresh, as they were when the sweep began.
class InputWatch {
 public:
  InputWatch() = default;
  explicit InputWatch(std::span<const std::string> paths);

  /// Throws InputError if one has been written to, replaced or removed.
  void require_unchanged() const;

 private:
  std::map<std::string, std::string> stamps_;
};

}  // namespace hcasim
