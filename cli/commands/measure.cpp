#include <fmt/format.h>
#include <unistd.h>

#include <algorithm>
#include <cstring>

#include "base/error.hpp"
#include "bridges/launch.hpp"
#include "bridges/measure/options.hpp"
#include "cli/command.hpp"

namespace hcasim {
namespace {

void declare_measure(OptionSet& options) {
  options.operands(SIZE_MAX);
  for (const measure::OptionText& option : measure::option_texts)
    options.value(option.name, option.value, option.help);
}

/// The work is that of a small program, which can also be copied to another machine.
ExitStatus run_measure(const Arguments& arguments) {
  std::vector<std::string> words = arguments.words();
  words.front() = find_companion("hcasim-measure", "libibverbs-dev");
  std::vector<char*> pointers(words.size() + 1);
  std::ranges::transform(words, pointers.begin(), [](std::string& word) { return word.data(); });
  ::execv(pointers.front(), pointers.data());
  throw InputError({words.front()}, fmt::format("cannot run it: {}", std::strerror(errno)));
}

}  // namespace

Subcommand measure_command() {
  return {.name = "measure",
          .rank = 145,
          .usage = "[EXPERIMENT...] --device NAME --csv FILE [OPTIONS]",
          .summary = "Time the verbs of a real device, into a measurement table",
          .example = "hcasim measure --device mlx5_0 --csv lab.csv",
          .declare = declare_measure,
          .run = run_measure};
}

}  // namespace hcasim
