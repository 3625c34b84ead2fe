#include "cli/progress_line.hpp"

#include <fmt/core.h>
#include <unistd.h>

#include <algorithm>
#include <chrono>
#include <cstdio>

namespace hcasim {
namespace {

constexpr const char* erase_line = "\r\x1b[K";

double wall_seconds() {
  return std::chrono::duration<double>(std::chrono::steady_clock::now().time_since_epoch()).count();
}

}  // namespace

ProgressLine::ProgressLine(std::string what)
    : what_(std::move(what)),
      terminal_(::isatty(STDERR_FILENO) != 0),
      started_(wall_seconds()),
      last_shown_(started_) {}

ProgressLine::~ProgressLine() {
  if (drawn_) std::fputs(erase_line, stderr);
}

void ProgressLine::show(std::size_t done, std::size_t total) {
  const double now = wall_seconds();
  if (done == 0 || done >= total || now - last_shown_ < (terminal_ ? 0.1 : 10)) return;
  last_shown_ = now;
  const double left = (now - started_) * static_cast<double>(total - done) / static_cast<double>(done);
  const std::string text =
      fmt::format("{} {}/{}, about {:.0f} s left", what_, done, total, std::max(left, 1.0));
  constexpr std::size_t width = 24;
  drawn_ = terminal_;
  const std::string line = terminal_ ? fmt::format("{}[{:<{}}] {}", erase_line,
                                                   std::string(width * done / total, '#'), width, text)
                                     : text + "\n";
  std::fputs(line.c_str(), stderr);
}

}  // namespace hcasim
