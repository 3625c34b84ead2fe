#pragma once

#include <fstream>
#include <optional>
#include <set>
#include <string>

#include "bridges/vm/emulator.hpp"

namespace hcasim::vm {

/// Follows what guest/run-command leaves in a guest's exchange folder, and passes the command's output on.
class Progress {
 public:
  explicit Progress(const Emulator& guest);

  /// Takes what is new. Output is passed on in whole lines, so that those of two guests do not mix.
  /// Throws SimulationError if the guest says that it has failed.
  void read(Time now);
  /// Also passes on a last line that has no end.
  void finish();

  /// The meeting point at which it waits for the other guests; empty if none.
  const std::string& waiting_at() const { return waiting_at_; }
  void let_pass();

  bool has_started() const { return started_; }
  std::optional<int> status() const { return status_; }
  std::optional<Time> last_sign_of_life() const { return last_sign_of_life_; }

 private:
  struct Lines {
    std::ifstream file;
    std::string unfinished;

    std::string take_whole();
  };

  const Emulator& guest_;
  Lines events_;
  Lines output_;
  Lines errors_;
  std::string waiting_at_;
  bool started_ = false;
  std::optional<int> status_;
  std::optional<Time> last_sign_of_life_;
};

}  // namespace hcasim::vm
