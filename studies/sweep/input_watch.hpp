#pragma once

#include <map>
#include <string>

#include "studies/comparison.hpp"

namespace hcasim {

/// The files that each run reads afresh, as they were when the sweep began.
class InputWatch {
 public:
  explicit InputWatch(const ComparisonRequest& request);

  /// Throws InputError if one has been written to, replaced or removed.
  void require_unchanged() const;

 private:
  std::map<std::string, std::string> stamps_;
};

}  // namespace hcasim
