#include <fmt/core.h>

#include <algorithm>
#include <csignal>
#include <cstdio>
#include <string>
#include <vector>

#include "base/error.hpp"
#include "base/text.hpp"
#include "base/version.hpp"
#include "cli/command.hpp"
#include "cli/console.hpp"

namespace hcasim {
namespace {

void print_overview(std::FILE* stream) {
  std::vector<Subcommand> commands(all_commands().begin(), all_commands().end());
  std::sort(commands.begin(), commands.end(),
            [](const Subcommand& a, const Subcommand& b) { return a.rank < b.rank; });
  fmt::print(stream,
             "hcasim simulates memory registration on mthca InfiniBand adapters.\n\n"
             "Usage: hcasim COMMAND [OPTIONS]\n\nCommands:\n");
  for (const Subcommand& command : commands)
    fmt::print(stream, "  {:<10} {}\n", command.name, command.summary);
  fmt::print(stream,
             "\nStart with 'hcasim compare'. 'hcasim COMMAND --help' gives options and an example.\n");
}

const Subcommand& find_command(const std::string& name) {
  std::vector<std::string> names;
  for (const Subcommand& command : all_commands()) {
    if (command.name == name) return command;
    names.emplace_back(command.name);
  }
  throw InputError({}, unknown_name("command", name, names));
}

ExitStatus dispatch(const std::vector<std::string>& words) {
  if (words.empty()) {
    print_overview(stderr);
    return ExitStatus::bad_input;
  }
  if (words[0] == "--version") {
    fmt::print("hcasim {}\n", version());
    return ExitStatus::done;
  }
  if (words[0] == "help" && words.size() == 2) return dispatch({words[1], "--help"});
  if (words[0] == "--help" || words[0] == "-h" || words[0] == "help") {
    print_overview(stdout);
    return ExitStatus::done;
  }

  const Subcommand& command = find_command(words[0]);
  OptionSet options;
  if (command.declare != nullptr) command.declare(options);
  options.flag("help,h", "Show this help");
  const Arguments arguments(options, words);
  if (!arguments.has("help")) return command.run(arguments);
  fmt::print("{}\n\nUsage: hcasim {} {}\n\n{}\nExample:\n  {}\n", command.summary, command.name,
             command.usage, options.help(), command.example);
  return ExitStatus::done;
}

ExitStatus report_failure(const std::exception& error, ExitStatus status) {
  print_news(error.what());
  return status;
}

ExitStatus run_program(const std::vector<std::string>& words) {
  try {
    const ExitStatus status = dispatch(words);
    flush_output();
    return status;
  } catch (const InputError& error) {
    return report_failure(error, ExitStatus::bad_input);
  } catch (const std::exception& error) {
    return report_failure(error,
                          std::ferror(stdout) != 0 ? ExitStatus::bad_input : ExitStatus::simulation_failed);
  }
}

}  // namespace
}  // namespace hcasim

int main(int argc, char** argv) {
  hcasim::reserve_standard_streams();
  // With a handler, a file-size limit is an error from write() and no longer the end of the process.
  std::signal(SIGXFSZ, [](int /*signal*/) {});
  return static_cast<int>(hcasim::run_program({argv + 1, argv + argc}));
}
