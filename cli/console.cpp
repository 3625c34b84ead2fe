#include "cli/console.hpp"

#include <fcntl.h>
#include <fmt/core.h>
#include <unistd.h>

#include <cerrno>
#include <cstdio>
#include <cstring>

#include "base/error.hpp"

namespace hcasim {
namespace {

[[noreturn]] void standard_output_failed() {
  throw InputError({"standard output"}, fmt::format("cannot write: {}", std::strerror(errno)));
}

}  // namespace

void reserve_standard_streams() {
  // Read-only, so that a write still fails.
  for (const int stream : {STDIN_FILENO, STDOUT_FILENO, STDERR_FILENO}) {
    if (::fcntl(stream, F_GETFD) < 0) ::open("/dev/null", O_RDONLY);
  }
}

void check_standard_output() {
  if (::write(STDOUT_FILENO, "", 0) != 0) standard_output_failed();
}

void print_output(std::string_view text) {
  if (std::fwrite(text.data(), 1, text.size(), stdout) != text.size()) standard_output_failed();
  flush_output();
}

void flush_output() {
  if (std::fflush(stdout) != 0) standard_output_failed();
}

void print_remark(std::string_view line) { std::fputs(fmt::format("{}\n", line).c_str(), stderr); }

void print_news(std::string_view line) { print_remark(fmt::format("hcasim: {}", line)); }

void print_warnings(std::span<const std::string> warnings) {
  for (const std::string& warning : warnings) print_news("warning: " + warning);
}

}  // namespace hcasim
