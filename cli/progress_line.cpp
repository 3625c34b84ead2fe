#include "cli/progress_line.hpp"

#include <fmt/core.h>
#include <unistd.h>

#include <algorithm>
#include <cstdio>
#include <utility>

namespace hcasim {
namespace {

constexpr const char* erase_line = "\r\x1b[K";

}  // namespace

RunProgress ProgressLine::stage(std::string_view what) {
  what_ = what;
  restart();
  return [this](std::size_t done, std::size_t total) { show(done, total); };
}

void ProgressLine::restart() {
  erase();
  started_ = last_shown_ = Clock::now();
}

void ProgressLine::erase() {
  if (std::exchange(drawn_, false)) std::fputs(erase_line, stderr);
}

void ProgressLine::show(std::size_t done, std::size_t total) {
  using Seconds = std::chrono::duration<double>;
  static const bool terminal = ::isatty(STDERR_FILENO) != 0;
  if (done >= total) {
    restart();
    return;
  }
  const Clock::time_point now = Clock::now();
  if (done == 0 || now - last_shown_ < Seconds(terminal ? 0.1 : 10)) return;
  last_shown_ = now;
  const double left =
      Seconds(now - started_).count() * static_cast<double>(total - done) / static_cast<double>(done);
  const std::string text =
      fmt::format("{} {}/{}, about {:.0f} s left", what_, done, total, std::max(left, 1.0));
  constexpr std::size_t width = 24;
  drawn_ = terminal;
  const std::string line =
      terminal ? fmt::format("{}[{:<{}}] {}", erase_line, std::string(width * done / total, '#'), width, text)
               : text + "\n";
  std::fputs(line.c_str(), stderr);
}

}  // namespace hcasim
