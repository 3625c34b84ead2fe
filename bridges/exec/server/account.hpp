#pragma once

#include <cstdint>
#include <map>
#include <string>
#include <string_view>
#include <vector>

#include "base/units.hpp"

namespace hcasim::exec {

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
  std::string_view name;
  Tallies verbs;
  Tallies commands;
  /// Work requests that succeeded, from the post until the poll that found their completion.
  Tallies work;
  Time polling;                     ///< Between polls that found nothing.
  std::uint64_t bytes_written = 0;  ///< To the programs' memory.
  Time first_post = Time::never();
  Time last_write;
  std::uint64_t failed_completions = 0;
};

struct Account {
  Time elapsed;
  std::vector<DeviceAccount> devices;
  std::vector<std::string> notes;
};

/// What is printed when the command has ended.
std::string account_text(const Account& account);

}  // namespace hcasim::exec
