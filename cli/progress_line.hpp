#pragma once

#include <cstddef>
#include <string>

namespace hcasim {

/// Progress and time left on standard error: a bar on a terminal, and elsewhere a line every ten seconds.
class ProgressLine {
 public:
  explicit ProgressLine(std::string what);
  ~ProgressLine();
  ProgressLine(const ProgressLine&) = delete;
  ProgressLine& operator=(const ProgressLine&) = delete;

  void show(std::size_t done, std::size_t total);

 private:
  std::string what_;
  bool terminal_;
  bool drawn_ = false;
  double started_;
  double last_shown_;
};

}  // namespace hcasim
