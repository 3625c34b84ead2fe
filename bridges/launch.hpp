#pragma once

#include <sys/types.h>

#include <csignal>
#include <map>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "bridges/keeper.hpp"

namespace hcasim {

/// The path of a library or program of ours, in ../lib/hcasim from the running program. If it is not there,
/// the InputError says that building it takes `needs`.
std::string find_companion(std::string_view name, std::string_view needs);

struct Launch {
  std::vector<std::string> command;
  /// Libraries that pass calls on. They go in front of what LD_PRELOAD already holds.
  std::vector<std::string> observers;
  /// Libraries that answer calls themselves. They go last, so that every observer sees the calls.
  std::vector<std::string> providers;
  std::map<std::string, std::string> environment;
  std::vector<std::string> folders;  ///< Removed if we are killed, as the command then is.
};

/// A running command that shares our standard streams. While this object lives, the signals that ask a
/// program to stop go to the command and leave us running. One at a time.
class ChildProcess {
 public:
  /// Throws InputError if the command cannot be started.
  explicit ChildProcess(const Launch& launch);
  /// Kills a command that is still running.
  ~ChildProcess();
  ChildProcess(const ChildProcess&) = delete;
  ChildProcess& operator=(const ChildProcess&) = delete;

  std::optional<Ending> ended();
  Ending wait();

 private:
  class HeldSignals;
  ChildProcess(const Launch& launch, const HeldSignals& held);

  Keeper keeper_;
  std::map<int, struct sigaction> old_actions_;
};

/// Ends this program as the command ended: with its status, or by its signal. No destructor runs.
[[noreturn]] void end_like(Ending ending);

}  // namespace hcasim
