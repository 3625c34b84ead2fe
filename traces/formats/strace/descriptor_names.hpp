#pragma once

#include <cstdint>
#include <map>
#include <string>
#include <string_view>
#include <utility>

#include "traces/formats/strace/calls.hpp"
#include "traces/reading/sink.hpp"

namespace hcasim::traces {

/// Names descriptors for `--device`, which may give a number or a path. `-e raw=` prints no path even with
/// `-y`, so that of the call which opened the descriptor is kept.
class DescriptorNames {
 public:
  explicit DescriptorNames(Sink& sink) : sink_(sink) {}

  /// Any call of the process `pid`.
  void learn(const std::string& pid, const SystemCall& call);
  /// What the filter is to compare, for a descriptor as an argument has it. It lasts until the next call.
  std::string_view name_of(const std::string& pid, std::string_view argument);

 private:
  Sink& sink_;
  std::map<std::pair<std::string, std::uint64_t>, std::string> paths_;
  std::string name_;
};

}  // namespace hcasim::traces
