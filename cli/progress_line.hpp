#pragma once

#include <chrono>
#include <cstddef>
#include <string>

#include "studies/uncertainty.hpp"

namespace hcasim {

/// Progress and time left on standard error: a bar on a terminal, and elsewhere a line every ten seconds.
class ProgressLine {
 public:
  ProgressLine() = default;
  ~ProgressLine() { erase(); }
  ProgressLine(const ProgressLine&) = delete;
  ProgressLine& operator=(const ProgressLine&) = delete;

  /// Starts to count `what`. The bar goes when all are done, and may then start again.
  RunProgress stage(std::string_view what);
  /// For a study that names its own stages.
  StudyProgress stages() {
    return [this](std::string_view what) { return stage(what); };
  }

 private:
  using Clock = std::chrono::steady_clock;

  void show(std::size_t done, std::size_t total);
  void restart();
  void erase();

  std::string what_;
  bool drawn_ = false;
  Clock::time_point started_;
  Clock::time_point last_shown_;
};

}  // namespace hcasim
