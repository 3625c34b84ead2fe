#pragma once

#include <sys/types.h>

#include <map>
#include <optional>
#include <string>
#include <vector>

#include "bridges/descriptor.hpp"

namespace hcasim {

/// How a command ended.
struct Ending {
  int status = 0;
  int signal = 0;  ///< The one that killed it, or 0.
};

struct Spawn {
  std::vector<std::string> command;
  std::map<std::string, std::string> environment;
  /// For a number in the command, which of our open files it gets. Standard streams are shared unless named.
  std::map<int, int> files;
  /// Removed if we die while the command runs.
  std::vector<std::string> folders;
};

/// Ours, by name.
std::map<std::string, std::string> own_environment();

/// Runs a command under a small process of its own, which outlives us even if we are killed. That process
/// then kills the command and all that descends from it, and removes its folders.
class Keeper {
 public:
  /// Throws InputError if the command cannot be started.
  explicit Keeper(const Spawn& spawn);
  /// Cleans up in the same way if the command is still running. What a command that has ended left running
  /// stays.
  ~Keeper();
  Keeper(const Keeper&) = delete;
  Keeper& operator=(const Keeper&) = delete;

  pid_t command() const { return command_; }
  std::optional<Ending> ended();
  Ending wait();

 private:
  void hear_ending(int flags);
  void dismiss();

  Descriptor line_;
  pid_t keeper_ = 0;
  pid_t command_ = 0;
  std::optional<Ending> ending_;
};

}  // namespace hcasim
