#pragma once

#include <cstdint>
#include <map>
#include <string>
#include <string_view>
#include <vector>

#include "base/units.hpp"
#include "firmware_cmds/abi/wqe.hpp"

namespace hcasim {

struct Tally {
  std::uint64_t count = 0;
  Time total;

  void add(Time duration) {
    ++count;
    total += duration;
  }
};

/// By name. The names are literals.
using Tallies = std::map<std::string_view, Tally>;

/// Where the simulated time went on one device.
struct DeviceAccount {
  std::string name;
  Tallies verbs;
  Tallies commands;
  /// Work requests that succeeded, by `work_name`.
  Tallies work;
  Time polling;                     ///< Between polls that found nothing.
  std::uint64_t bytes_written = 0;  ///< To the programs' memory.
  Time first_post = Time::never();
  Time last_write;
  std::uint64_t failed_completions = 0;
};

std::string_view work_name(WqeOpcode opcode);

struct Account {
  std::string_view subcommand;
  std::string_view work_heading;  ///< Says between which two moments work is timed.
  Time elapsed;
  std::vector<DeviceAccount> devices;
  std::vector<std::string> notes;
};

/// What is printed when the command has ended.
std::string account_text(const Account& account);

}  // namespace hcasim
